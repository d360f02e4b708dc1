"""What the commands know about librosa, beside its patches."""

from compatshim.patches.facts import Facts, Replacement

FACTS = Facts(
    "librosa",
    is_pure=True,
    replacement=Replacement("<0.8.1", "0.8.1", "it needs an old numba; 0.8.1 has the same defaults and argument order"),
)
