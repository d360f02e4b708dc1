"""What the commands know about triton, beside its patches."""

from compatshim.patches.facts import Facts

FACTS = Facts(
    "triton",
    dropped="torch brings the release that it needs",
)
