"""What the commands know about lightning, beside its patches."""

from compatshim.patches.facts import Facts

FACTS = Facts(
    "lightning",
    is_pure=True,
)
