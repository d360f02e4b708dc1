"""Trains a few steps with one current library; prints the weights' hash, and every line of it that ran."""

import hashlib
import json
import sys

LIBRARY = sys.argv[1]
lines = set()


def on_line(code, line):
    if f"site-packages/{LIBRARY}/" in code.co_filename:
        lines.add(f"{code.co_filename}:{line}")
    return sys.monitoring.DISABLE


sys.monitoring.use_tool_id(3, "branches")
sys.monitoring.register_callback(3, sys.monitoring.events.LINE, on_line)
sys.monitoring.set_events(3, sys.monitoring.events.LINE)

import torch  # noqa: E402
from torch import nn  # noqa: E402


def train(model, loss):
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.01)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 3)
    for step in range(3):
        optimizer.zero_grad()
        with torch.autocast("cpu", enabled=step == 2):
            value = loss()
        value.backward()
        optimizer.step()
        schedule.step()
    return model


def small_model():
    return nn.Sequential(nn.Linear(4, 8), nn.BatchNorm1d(8), nn.Dropout(), nn.LayerNorm(8), nn.Linear(8, 1))


def transformers():
    from transformers import BertConfig, BertForMaskedLM, LlamaConfig, LlamaForCausalLM

    sizes = {
        "vocab_size": 50,
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
    }
    models = nn.ModuleList([BertForMaskedLM(BertConfig(**sizes)), LlamaForCausalLM(LlamaConfig(**sizes))])
    tokens, mask = torch.randint(50, (2, 6)), torch.tensor([[1] * 6, [1] * 4 + [0] * 2])
    return train(models, lambda: sum(model(tokens, attention_mask=mask, labels=tokens).loss for model in models))


def timm():
    from timm import create_model

    models = nn.ModuleList([create_model("resnet10t"), create_model("vit_tiny_patch16_224", img_size=32, depth=1)])
    return train(models, lambda: sum(model(torch.randn(2, 3, 32, 32)).float().square().mean() for model in models))


def lightning():
    import lightning

    class Task(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.net = small_model()

        def training_step(self, batch, index):
            return self.net(batch).square().mean()

        def configure_optimizers(self):
            optimizer = torch.optim.Adam(self.parameters())
            return [optimizer], [torch.optim.lr_scheduler.StepLR(optimizer, 1)]

    task = Task()
    trainer = lightning.Trainer(max_epochs=2, precision="bf16-mixed", logger=False, enable_progress_bar=False)
    trainer.fit(task, torch.utils.data.DataLoader(torch.randn(8, 4), batch_size=4, shuffle=True))
    trainer.save_checkpoint("last.ckpt")
    return Task.load_from_checkpoint("last.ckpt")


def accelerate():
    from accelerate import Accelerator

    accelerator, model = Accelerator(cpu=True, mixed_precision="bf16"), small_model()
    loader = torch.utils.data.DataLoader(torch.randn(12, 4), batch_size=4, shuffle=True)
    model, optimizer, loader = accelerator.prepare(model, torch.optim.Adam(model.parameters()), loader)
    for batch in loader:
        optimizer.zero_grad()
        accelerator.backward(model(batch).square().mean())
        optimizer.step()
    accelerator.save_state("state")
    accelerator.load_state("state")
    return model


def torch_geometric():
    from torch_geometric.data import Batch, Data
    from torch_geometric.nn import GAT

    graphs = [Data(x=torch.randn(5, 4), edge_index=torch.randint(5, (2, 8))) for _ in range(2)]
    batch, model = Batch.from_data_list(graphs).to("cpu"), GAT(4, 8, 2, norm="batch_norm")
    return train(model, lambda: model(batch.x, batch.edge_index).float().square().mean())


torch.manual_seed(0)
state = [*globals()[LIBRARY]().state_dict().values(), torch.get_rng_state()]
digest = hashlib.sha1(b"".join(tensor.numpy().tobytes() for tensor in state)).hexdigest()
print(json.dumps({"version": sys.modules[LIBRARY].__version__, "bits": digest, "lines": sorted(lines)}))
