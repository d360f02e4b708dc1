"""Lists the calls whose replay differs from an old release's recording, a line for each function and kind.

python compare.py RECORDING.jsonl REPLAY.jsonl [--kind raises] [--show GLOB] [--all]
"""

import argparse
import collections
import fnmatch
import json
import math
import re
from pathlib import Path

KINDS = ["raises", "shape", "dtype", "values", "layout"]
EXCEPTIONS = Path(__file__).with_name("exceptions.txt")


def read(path):
    with open(path) as file:
        return {outcome["call"]: outcome for outcome in map(json.loads, file)}


def same_number(old, new, tolerance):
    if isinstance(old, (int, float)) and isinstance(new, (int, float)):
        both_nan = math.isnan(old) and math.isnan(new)
        return both_nan or math.isclose(old, new, rel_tol=tolerance, abs_tol=tolerance / 10)
    return old == new


def difference(old, new):
    """The first of KINDS in which two summaries differ, or None."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in "shape", "dtype":
            if old[key] != new[key]:
                return key
        if not all(same_number(a, b, 1e-4) for a, b in zip(old["values"], new["values"])):
            return "values"
        return "layout" if old["contiguous"] and not new["contiguous"] else None
    if isinstance(old, list) and isinstance(new, list):
        found = [kind for kind in map(difference, old, new) if kind]
        return "shape" if len(old) != len(new) else min(found, key=KINDS.index, default=None)
    return None if same_number(old, new, 1e-4) else "values"


def function_of(call):
    """`Tensor.add` for `floats.add(1)`, `torch.nn.Linear` for a layer, and the symbol for an operator."""
    operator = re.fullmatch(r"\(.*\) (\S+) \(.*\)|([-~])\w+", call)
    if operator:
        return f"operator {operator[1] or operator[2]}"
    name = re.match(r"[\w.]+", call)[0]
    return name if name.startswith("torch.") or "." not in name else "Tensor." + name.partition(".")[2]


def known_exceptions():
    """(reason, pattern) pairs; a pattern is searched for in `call => kind: error`."""
    reason = ""
    for line in EXCEPTIONS.read_text().splitlines():
        if line.startswith(" "):
            yield reason, re.compile(line.strip())
        elif line and not line.startswith("#"):
            reason = line


def differences(recording, replay):
    for call, old in recording.items():
        new = replay.get(call, {"raised": "crashed"})
        kind = "raises" if "raised" in new else difference(old["gave"], new["gave"])
        if kind:
            yield call, kind, old["gave"], new.get("raised", new.get("gave"))


def brief(summary):
    if isinstance(summary, dict):
        values = [round(value, 3) for value in summary["values"][:6]]
        return f"{summary['dtype'][6:]}{summary['shape']}{values}".replace(" ", "")
    return "(" + ", ".join(map(brief, summary[:3])) + ")" if isinstance(summary, list) else str(summary)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording")
    parser.add_argument("replay")
    parser.add_argument("--kind", choices=KINDS)
    parser.add_argument("--show", metavar="GLOB", help="list every differing call of these functions")
    parser.add_argument("--all", action="store_true", help="also list what exceptions.txt explains")
    options = parser.parse_args()
    recording = read(options.recording)
    exceptions = [] if options.all else list(known_exceptions())
    groups, explained = collections.defaultdict(list), collections.Counter()
    for call, kind, old, new in differences(recording, read(options.replay)):
        error = new if kind == "raises" else ""
        reason = next((why for why, pattern in exceptions if pattern.search(f"{call} => {kind}: {error}")), None)
        if reason:
            explained[reason] += 1
        elif options.kind in (None, kind) and fnmatch.fnmatch(function_of(call), options.show or "*"):
            key = call if options.show else (function_of(call), kind, error[:40])
            groups[key].append(f"{kind:6} {call}: {brief(old)} -> {brief(new)}")
    for lines in groups.values():
        print(f"{len(lines):4} {lines[0]}")
    for reason, count in explained.most_common():
        print(f"{count:4} explained: {reason}")
    unexplained = sum(map(len, groups.values()))
    print(f"{len(recording)} calls, {sum(explained.values())} explained, {unexplained} others differ")
    return 1 if unexplained else 0


if __name__ == "__main__":
    raise SystemExit(main())
