"""Times `compatshim scan` against parsing the same files, with the targets' imports left out.

python benchmarks/scan.py [PATH...]     by default, 100,000 lines of the installed torch
"""

import ast
import gc
import sys
import time
import warnings
from importlib.util import find_spec
from pathlib import Path

from compatshim.isolation import isolated
from compatshim.project.code import Codebase
from compatshim.scan import verdicts
from compatshim.scan.findings import Judge

LINES = 100_000
LIMIT = 5
ROUNDS = 3


def sample():
    files, lines = [], 0
    torch = Path(find_spec("torch").origin).parent
    for folder in "nn", "optim", "distributions", "utils", "ao", "distributed", "testing":
        for file in sorted((torch / folder).rglob("*.py")):
            if lines < LINES:
                files.append(str(file))
                lines += file.read_bytes().count(b"\n")
    return files


def timed(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def parse(files):
    gc.disable()  # As scan does, so that the ratio owes nothing to it.
    for file in files:
        ast.parse(Path(file).read_bytes())
    gc.enable()


def time_answers(importer, questions):
    """Runs in the process that holds the targets."""
    for question in questions:
        verdicts.problem(importer, question)  # Does every import.
    return timed(lambda: verdicts.answer(importer, questions, [], about_cuda=False)[0])


def main():
    warnings.simplefilter("ignore")
    paths = sys.argv[1:] or sample()
    project = Codebase(paths, era="")
    unread = {it.file for it in project.skipped}
    files = [file for file in project.files if file.endswith(".py") and file not in unread]
    parsing = min(timed(lambda: parse(files))[0] for _ in range(ROUNDS))
    reading = min(timed(lambda: Codebase(files, era="").questions())[0] for _ in range(ROUNDS))
    sys.path.append(str(Path(__file__).parent))
    from scan import time_answers as job  # By a name that the other process can import.

    judging, answers = isolated.call_past_fatal_imports(job, project.questions(), **verdicts.EVERY_PATCH)
    listing, _ = timed(lambda: Judge(project, answers).findings())
    ratio = (reading + judging + listing) / parsing
    lines = sum(Path(file).read_bytes().count(b"\n") for file in files)
    print(f"{lines:,} lines in {len(files)} files, {len(project.questions()):,} distinct uses; CPU seconds:")
    print(f"parsing {parsing:.2f}; scan: reading {reading:.2f}, judging {judging:.2f}, listing {listing:.2f}")
    print(f"scan / parsing = {ratio:.2f} (limit {LIMIT})")
    return ratio >= LIMIT


if __name__ == "__main__":
    sys.exit(main())
