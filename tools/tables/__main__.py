"""Records the releases that the cache lacks, and rewrites the tables."""

import argparse

from . import counts, generate, record
from .releases import DISTRIBUTIONS

parser = argparse.ArgumentParser("python -m tools.tables", description=__doc__)
parser.add_argument("packages", nargs="*", metavar="PACKAGE", help="by default, all")
parser.add_argument("--prune", action="store_true", help="only drop the rows that handwritten ones have made needless")
arguments = parser.parse_args()

packages = arguments.packages or list(DISTRIBUTIONS)
if unknown := set(packages) - set(DISTRIBUTIONS):
    parser.error(f"no releases are listed for {', '.join(sorted(unknown))}; choose from {', '.join(DISTRIBUTIONS)}")
if not arguments.prune:
    record.record_missing(packages)
for package in packages:
    (generate.prune_tables if arguments.prune else generate.write_tables)(package)
counts.update_page()
