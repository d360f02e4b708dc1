"""Dates real repositories with their own statement of torch hidden, and compares with that statement.

    python tools/dating/check.py FOLDER

FOLDER holds a full clone of each line of repositories.tsv, under the repository's own name.
"""

import csv
import sys
import tempfile
from pathlib import Path
from unittest import mock

from compatshim.environment.uv import Uv
from compatshim.project import dating, evidence
from compatshim.project.project import Project


def main(clones: Path) -> int:
    with Path(__file__).with_name("repositories.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    outside = right_when_shown = 0
    with tempfile.TemporaryDirectory() as scratch:
        uv = Uv(Path(scratch), print)
        for row in rows:
            project = Project(clones / row["repository"].partition("/")[2])
            shown = dating.find_era(project, uv.release_days)
            with mock.patch.object(evidence, "stated", return_value=[]):
                hidden = dating.find_era(project, uv.release_days)
            first, last = evidence.series_of("torch")[row["torch"]]
            earliest, latest = hidden.limits or (dating.at(hidden.era, "").day,) * 2
            is_inside = earliest <= last and first <= latest
            outside += not is_inside
            right_when_shown += shown.era == f"torch-{row['torch']}"
            span = f"{evidence.series_on(earliest)} to {evidence.series_on(latest)}"
            verdict = "inside" if is_inside else "OUTSIDE"
            print(
                row["repository"],
                row["torch"],
                f"shown: {shown.era}",
                f"hidden: {hidden.era}, {span}",
                verdict,
                sep="\t",
            )
    print(f"{len(rows)} repositories: {outside} outside the limits; {right_when_shown} exact with the statement shown")
    return outside


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
