from compatshim.patches.pytorch_lightning.gpus_on_cpu import declare

PATCH = declare("lightning.gpus_on_cpu", "lightning.pytorch")
