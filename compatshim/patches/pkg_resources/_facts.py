"""What the commands know about setuptools, beside its patches."""

from compatshim.patches.facts import Facts

FACTS = Facts(
    "setuptools",
    nicknames=("pkg-resources",),
    modules=("pkg_resources",),
    moved="torch needs a recent one",
    held_back=("80.9.0", "2026-02-08"),  # Release 82 has no pkg_resources.
)
