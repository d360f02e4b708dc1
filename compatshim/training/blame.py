"""Finds, in the traces of two runs, the statement of the project at which they part."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, NamedTuple

from . import differences
from .differences import Difference, how_parts_differ

#: Tighter than that of the verdict, since a difference may start small and grow.
_LIMIT = 1e-4
_GRADIENT_LIMIT = differences.GRADIENT_LIMIT / 3


class Culprit(NamedTuple):
    place: str
    what: str
    detail: str
    #: A cause that lies outside the project and that no era restores, if the statement suggests one.
    cause: str = ""


class _Visit(NamedTuple):
    """One execution of a statement, on both sides."""

    place: str
    step: int
    old: dict[str, Any]
    new: dict[str, Any]

    def how_value_differs(self, limit: float) -> str:
        for label, parts in self.old["values"].items():
            if how := how_parts_differ(parts, self.new["values"].get(label, []), limit):
                return f"{label if ' ' in label else f'`{label}`'} {how}"
        return ""

    def scalars_that_differ(self) -> list[str]:
        pairs = [(label, it, self.new["scalars"].get(label)) for label, it in self.old["scalars"].items()]
        return [label for label, old, new in pairs if old and new and how_parts_differ([old], [new], _LIMIT)]

    def kinds(self) -> set[str]:
        return {part.get("kind") for parts in self.old["values"].values() for part in parts}

    def generators_apart(self) -> set[str]:
        return {name for name, state in self.old["states"].items() if self.new["states"].get(name, state) != state}


def find_culprit(folder: Path, difference: Difference) -> Culprit | None:
    """`folder` holds a trace of each process of each side."""
    traces = [_Trace(file) for file in sorted(folder.glob("old-*.trace"))]
    training = next((trace for trace in traces if {"made_step": difference.step} in trace.old), None)
    if training is None:
        return None
    visits = [visit for visit in training.visits if visit.step == difference.step]
    if difference.what == differences.GRADIENT:
        return training.culprit_for_a_gradient(visits)
    if difference.what == differences.UPDATE:
        update = next((at for at, visit in enumerate(visits) if visit.old["updates"]), None)
        if update is not None:
            by_the_optimizer = Culprit(visits[update].place, difference.what, difference.detail)
            with_optimizers = [it for it in training.visits if it.step == 0 and "setting" in it.kinds()]
            return _first_in(with_optimizers, difference) or _first_in(visits[:update], difference) or by_the_optimizer
    if difference.what == differences.RATE:
        culprit = _first_in(visits, difference)
        return culprit and culprit._replace(detail=difference.detail)
    if difference.what == differences.BATCH:  # It may have been prepared at the start, or by a worker.
        workers = [trace.visits for trace in traces if trace is not training]
        at_the_start = [visit for visit in training.visits if visit.step == 0]
        in_the_main_process = _first_in(at_the_start, difference) or _first_in(visits, difference)
        is_received = in_the_main_process is None or any(
            visit.place == in_the_main_process.place and visit.old["receives"] for visit in training.visits
        )
        in_workers = filter(None, (_first_in(worker, difference) for worker in workers if is_received))
        return next(in_workers, in_the_main_process)
    return _first_in(visits, difference, earlier=[visit for visit in training.visits if visit.step < difference.step])


def _first_in(visits: list[_Visit], difference: Difference, earlier: list[_Visit] | None = None) -> Culprit | None:
    """Returns the first statement that leaves a tensor, an array or a list otherwise than the old run did."""
    for limit in _LIMIT, _LIMIT / 100:
        for at, visit in enumerate(visits):
            if detail := visit.how_value_differs(limit):
                return _origin(visit, [*(earlier or []), *visits[:at]], difference.what, detail)
        if difference.what != differences.UPDATE or any(visit.old["updates"] for visit in visits):
            break
    return None


def _origin(visit: _Visit, before: list[_Visit], what: str, detail: str) -> Culprit:
    """Goes back from a statement to the draw or the plain number that it has only passed on.

    Plain numbers count only here, because many differ in any two runs, as times do.
    """
    if drawn := set(visit.old["draws"] + visit.new["draws"]):
        for generator in sorted(drawn & visit.generators_apart()):
            parted = visit
            for earlier in reversed(before):
                if generator not in earlier.generators_apart():
                    break
                parted = earlier
            return Culprit(
                parted.place, differences.DRAW, f"{generator}'s random stream parts here; at {visit.place}, {detail}"
            )
        if what == differences.BATCH and not visit.scalars_that_differ():
            what = differences.DRAW
    for label in visit.scalars_that_differ():
        for at, earlier in reversed(list(enumerate(before))):
            is_its_source = label in earlier.old["assigned"] and label in earlier.scalars_that_differ()
            if is_its_source:
                old, new = (side["scalars"][label]["sums"][0] for side in (earlier.old, earlier.new))
                return _origin(earlier, before[:at], what, f"`{label}` is {new:.6g}, and was {old:.6g}")
    if visit.old["takes_a_set"] and "text" in visit.kinds():
        return Culprit(visit.place, what, detail, "Python orders a set of strings otherwise; write `sorted(...)`.")
    jpegs = [side["values"].get("the decoded JPEG") for side in (visit.old, visit.new)]
    if jpegs[0] != jpegs[1] or (visit.old["reads_an_image"] and not jpegs[0]):
        return Culprit(visit.place, what, detail, "Today's libraries decode a JPEG file to slightly other pixels.")
    return Culprit(visit.place, what, detail)


class _Trace:
    def __init__(self, old_file: Path) -> None:
        self.old, self.new = _entries(old_file), _entries(old_file.with_name(old_file.name.replace("old", "new", 1)))
        new_visits = {entry["visit"]: entry for entry in self.new if "values" in entry}
        self.visits = []
        for entry in self.old:
            if "values" in entry and entry["visit"] in new_visits:
                place, step, _ = entry["visit"].rsplit(" ", 2)
                self.visits.append(_Visit(place, int(step), entry, new_visits[entry["visit"]]))

    def culprit_for_a_gradient(self, visits: list[_Visit]) -> Culprit | None:
        """Returns the statement that takes the first tensor whose gradient the backward pass gets wrong."""
        old, new = _gradients(self.old), _gradients(self.new)
        by_name = {visit.old["visit"]: visit for visit in visits}
        differing = [
            key
            for key in {**old, **new}
            if key[0] in by_name and how_parts_differ(*_or_zeros(old.get(key), new.get(key)), _GRADIENT_LIMIT)
        ]
        if not differing:
            return None
        # Several statements may take that tensor. The first to finish is the innermost.
        first = old.get(differing[0]), new.get(differing[0])
        takers = {key[0]: key[1] for key in differing if (old.get(key), new.get(key)) == first}
        visit = next(visit for visit in visits if visit.old["visit"] in takers)
        return Culprit(
            visit.place, differences.GRADIENT, f"that of `{takers[visit.old['visit']]}` differs from here on"
        )


def _or_zeros(old: list[dict[str, Any]] | None, new: list[dict[str, Any]] | None) -> tuple[Any, Any]:
    """A tensor that one side has cut off from the loss gets no gradient there."""
    zeros = [{**part, "norm": 0, "sums": [0] * len(part["sums"])} for part in old or new or []]
    return old or zeros, new or zeros


def _entries(file: Path) -> list[dict[str, Any]]:
    lines = file.read_text().split("\n")[:-1] if file.exists() else []  # The last line may have been cut off.
    return list(map(json.loads, lines))


def _gradients(entries: list[dict[str, Any]]) -> dict[tuple[str, str, int], list[dict[str, Any]]]:
    return {(it["visit"], it["gradient_of"], it["number"]): it["parts"] or [] for it in entries if "gradient_of" in it}
