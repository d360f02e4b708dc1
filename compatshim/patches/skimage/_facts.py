"""What the commands know about scikit-image, beside its patches."""

from compatshim.patches.facts import Facts

FACTS = Facts(
    "scikit-image",
    nicknames=("skimage",),
)
