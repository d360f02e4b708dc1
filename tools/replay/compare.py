"""Lists the calls whose replay under an era differs from the old release's recording.

python compare.py NAME RECORDING.jsonl STOCK.jsonl REPLAY.jsonl

Each difference has a verdict:
  spoiled   today's release gives the old outcome without the shim, and under the era it does not
  third     the outcome is neither the old one nor today's
  today     the outcome is today's
  raises    the call raises

It fails for a difference that exceptions.txt does not explain, and for a count there that is no longer right.
"""

import argparse
import collections
import json
import math
import re
from pathlib import Path
from typing import NamedTuple

ASPECTS = ["result", "writes", "aliases", "random", "tracked_result", "gradients", "strides"]
EXCEPTIONS = Path(__file__).with_name("exceptions.txt")
TOLERANCE = 1e-4


class Difference(NamedTuple):
    call: str
    verdict: str
    aspect: str
    kind: str
    old: object
    new: object

    def __str__(self):
        """The text in which the patterns of exceptions.txt are searched for."""
        return f"{self.call} => {self.verdict} {self.aspect} {self.kind}"


class Excuse(NamedTuple):
    """A line of exceptions.txt. `counts` says how many differences it explains for each recording."""

    reason: str
    line: str
    counts: dict
    pattern: re.Pattern

    def explains(self, difference):
        if difference.verdict == "spoiled" or (difference.verdict == "third" and "third" not in self.pattern.pattern):
            return False
        return bool(self.pattern.search(str(difference)))


def read(path):
    with open(path) as file:
        return {outcome["call"]: outcome for outcome in map(json.loads, file)}


def mismatch(old, new):
    """Returns "shape", "dtype" or "values" for two summaries that differ, else None."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in "shape", "dtype":
            if old[key] != new[key]:
                return key
        return mismatch(old["values"], new["values"])
    if isinstance(old, list) and isinstance(new, list):
        return "shape" if len(old) != len(new) else next(filter(None, map(mismatch, old, new)), None)
    if isinstance(old, (int, float)) and isinstance(new, (int, float)):
        is_close = math.isclose(old, new, rel_tol=TOLERANCE, abs_tol=TOLERANCE / 10)
        return None if is_close or (math.isnan(old) and math.isnan(new)) else "values"
    return None if old == new else "values"


def error_of(outcome, aspect):
    is_tracked = aspect in ("tracked_result", "gradients")
    return outcome.get("raised") or (outcome.get("gradients_raised") if is_tracked else None)


def kind_of_difference(old, new, aspect):
    """Returns the error that `new` holds for that aspect, or how it differs from `old`, or None."""
    error = error_of(new, aspect)
    if error:
        return error
    if aspect == "strides":  # It does no harm if a result has become contiguous.
        return "layout" if any(was and not now for was, now in zip(old[aspect], new[aspect])) else None
    if aspect not in new:  # The result has no history, which matters only if a gradient flowed.
        return "values" if any(any(it["values"]) for it in old["gradients"]) else None
    return mismatch(old[aspect], new[aspect])


def verdict_on(old, stock, new, aspect):
    if not kind_of_difference(old, stock, "result") and not kind_of_difference(old, stock, aspect):
        return "spoiled"
    if error_of(new, aspect):
        return "raises"
    if aspect == "strides" or stock.get(aspect) == new.get(aspect):
        return "today"
    return "third" if aspect not in stock or kind_of_difference(stock, new, aspect) else "today"


def differences(recording, stock, replay):
    """Yields the gravest difference of each call."""
    crashed = {"raised": "crashed"}
    for call, old in recording.items():
        today, new = stock.get(call, crashed), replay.get(call, crashed)
        found = []
        for aspect in ASPECTS:
            kind = aspect in old and kind_of_difference(old, new, aspect)
            if kind:
                verdict = verdict_on(old, today, new, aspect)
                found.append(Difference(call, verdict, aspect, kind, old[aspect], new.get(aspect)))
        if found:
            yield next((it for it in found if it.verdict == "spoiled"), found[0])


def read_excuses():
    reason = ""
    for line in EXCEPTIONS.read_text().splitlines():
        if line.startswith(" "):
            counts, _, pattern = line.strip().partition("] ")
            pairs = [entry.split("=") for entry in counts.lstrip("[").split()]
            yield Excuse(reason, line, {name: int(count) for name, count in pairs}, re.compile(pattern))
        elif line and not line.startswith("#"):
            reason = line


def recount(name, excuses, explained):
    """Writes this run's counts into exceptions.txt."""
    text = EXCEPTIONS.read_text()
    for excuse in excuses:
        counts = {**excuse.counts, name: explained[excuse.line]}
        listed = " ".join(f"{name}={count}" for name, count in sorted(counts.items()) if count)
        text = text.replace(f"{excuse.line}\n", f"  [{listed}] {excuse.pattern.pattern}\n")
    EXCEPTIONS.write_text(text)


def brief(summary):
    if isinstance(summary, dict):
        return f"{summary['dtype'][6:]}{summary['shape']}{brief(summary['values'])}".replace(" ", "")
    if isinstance(summary, list):
        return f"[{', '.join(map(brief, summary[:8]))}]"
    return f"{summary:.4g}" if isinstance(summary, float) else str(summary)


def form_of(call):
    """The call without its numbers and tensors, so that like calls are listed once."""
    return re.sub(r"made\(.*?'\)|-?[\d.]*\d", "", call) if "made(" in call else re.sub(r"\(.*", "", call)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("name", help="what the recording is called in the counts of exceptions.txt")
    parser.add_argument("outcomes", nargs=3, help="the old release's, stock's, and those under the era")
    parser.add_argument("--show", metavar="REGEX", help="list every difference that matches")
    parser.add_argument("--all", action="store_true", help="also list what exceptions.txt explains")
    parser.add_argument("--recount", action="store_true", help="write the counts into exceptions.txt")
    parser.add_argument("--sample", action="store_true", help="the recording holds only some calls: ignore the counts")
    options = parser.parse_args()
    recording, stock, replay = map(read, options.outcomes)
    excuses = [] if options.all else list(read_excuses())
    groups, explained, verdicts = collections.defaultdict(list), collections.Counter(), collections.Counter()
    for difference in differences(recording, stock, replay):
        verdicts[difference.verdict] += 1
        excuse = next((it for it in excuses if it.explains(difference)), None)
        if excuse:
            explained[excuse.line] += 1
        elif re.search(options.show or "", str(difference)):
            form = difference.call if options.show else form_of(difference.call)
            groups[form, difference.verdict, difference.aspect, difference.kind[:40]].append(difference)
    for found in groups.values():
        print(f"{len(found):4} {found[0]}: {brief(found[0].old)} -> {brief(found[0].new)}")
    if options.recount:
        recount(options.name, excuses, explained)
    counted = [] if options.recount or options.sample else excuses
    miscounted = [it for it in counted if it.counts.get(options.name, 0) != explained[it.line]]
    for excuse in miscounted:
        print(f"This exception explains {explained[excuse.line]} differences for {options.name}: {excuse.line}")
    without_shim = sum(1 for _ in differences(recording, stock, stock))
    unexplained = sum(map(len, groups.values()))
    print(f"{len(recording)} calls; {without_shim} differ without the shim, and under the era {dict(verdicts)}")
    print(f"{unexplained} differences are not explained")
    return 1 if unexplained or miscounted else 0


if __name__ == "__main__":
    raise SystemExit(main())
