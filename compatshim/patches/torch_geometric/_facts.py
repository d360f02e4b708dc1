"""What the commands know about torch-geometric, beside its patches."""

from compatshim.patches.facts import Facts

FACTS = Facts(
    "torch-geometric",
    other_names=("pyg", "pytorch-geometric"),
    is_pure=True,
)
