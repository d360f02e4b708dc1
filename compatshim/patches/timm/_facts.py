"""What the commands know about timm, beside its patches."""

from compatshim.patches.facts import Facts

FACTS = Facts(
    "timm",
    is_pure=True,
)
