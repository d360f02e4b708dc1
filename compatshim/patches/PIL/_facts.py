"""What the commands know about pillow, beside its patches."""

from compatshim.patches.facts import Facts

FACTS = Facts(
    "pillow",
    nicknames=("pil", "pillow-simd"),
)
