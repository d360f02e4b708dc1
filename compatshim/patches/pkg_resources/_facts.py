"""What the commands know about setuptools, beside its patches."""

from compatshim.patches.facts import Facts

FACTS = Facts(
    "setuptools",
    nicknames=("pkg-resources",),
    modules=("pkg_resources",),
    moved="torch needs a recent one",
    held_back=("80.8.0", "2026-02-08"),  # Later ones warn of pkg_resources, and 82 has none.
)
