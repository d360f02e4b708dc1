"""What the commands know about mxnet, beside its patches."""

from compatshim.patches.facts import Facts

FACTS = Facts(
    "mxnet",
    is_large=True,
)
