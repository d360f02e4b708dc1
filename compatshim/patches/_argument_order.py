"""The behaviour, alike for each package, that takes positional arguments in the order of the era's release."""

from __future__ import annotations

import os
from functools import partial
from typing import Any

from compatshim import Changes
from compatshim.engine import caller
from compatshim.era import dates, session
from compatshim.era.behaviour import Behaviour
from compatshim.era.old_code import is_old_frame


def argument_order(package: str, file: str, example: str, old_value: str) -> Behaviour:
    """Declare the behaviour for the table beside `file`, which tools/era/write_orders.py makes."""
    return Behaviour(
        f"{package}.era.argument_order",
        changed="",
        then="Arguments that are passed by position reach the parameters that stood there in the era's release.",
        now=f"Parameters of {package} have been inserted or removed, so an argument may land on another one.",
        example=example,
        old_value=old_value,
        remedy="Pass the arguments by keyword.",
        apply=partial(_apply, package, f"{os.path.splitext(file)[0]}.txt"),
    )


def _apply(package: str, table: str, changes: Changes, module: Any) -> None:
    assert session.era is not None
    version = dates.numbers(session.era.version(package))
    with open(table, encoding="utf-8") as lines:
        entries = [line.split() for line in lines if not line.startswith("#")]
    for address, first, last, start, names in entries:
        # Only PyG has reordered parameters within a series, and each of its releases was read.
        depth = 3 if package == "torch_geometric" else 2
        if dates.numbers(first)[:depth] <= version[:depth] <= dates.numbers(last)[:depth]:
            module_name, _, path = address.partition(":")
            changes.after_import(module_name, partial(_wrap, changes, path, int(start), names.split(",")))


def _wrap(changes: Changes, path: str, start: int, names: list[str], module: Any) -> None:
    def is_affected(*args: Any, **kwargs: Any) -> bool:
        return start < len(args) <= start + len(names) and _direct_caller_is_old()

    def by_keyword(stock: Any, /, *args: Any, **kwargs: Any) -> Any:
        moved = {}
        for entry, value in zip(names, args[start:]):
            keyword, is_gone, default = entry.partition("=")
            if not (is_gone and repr(value) == default):
                moved[keyword] = value
        return stock(*args[:start], **moved, **kwargs)

    class_name, _, name = path.rpartition(".")
    owner = getattr(module, class_name, None) if class_name else module
    if hasattr(owner, name):
        changes.wrap(owner, name, when=is_affected, fix=by_keyword)


def _direct_caller_is_old() -> bool:
    """Tell whether old code wrote the call. The library's own calls have today's order, whoever caused them."""
    frames = (frame for frame in caller.frames() if frame.f_globals.get("__name__") != "torch.nn.modules.module")
    return is_old_frame(next(frames))


_direct_caller_is_old._dynamo_marked_constant = True  # type: ignore[attr-defined]
