"""What the commands know about bitsandbytes, beside its patches."""

from compatshim.patches.facts import Facts, Replacement

FACTS = Facts("bitsandbytes", replacement=Replacement("<0.51", "0.51.*", "it needs an old triton, and a GPU"))
