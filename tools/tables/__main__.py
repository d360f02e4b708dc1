"""python -m tools.tables [PACKAGE ...]: records the releases that the cache lacks, and rewrites the tables."""

import sys

from . import counts, generate, record
from .releases import DISTRIBUTIONS

packages = sys.argv[1:] or list(DISTRIBUTIONS)
if unknown := set(packages) - set(DISTRIBUTIONS):
    sys.exit(f"no releases are listed for {', '.join(sorted(unknown))}; the packages are {', '.join(DISTRIBUTIONS)}")
record.record_missing(packages)
for package in packages:
    generate.write_tables(package)
counts.update_page()
