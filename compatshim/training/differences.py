"""Judges what two runs in lockstep have reported: where they first differ by more than rounding."""

from __future__ import annotations

import math
from typing import Any, Iterator, NamedTuple

from .recording import Recording

INITIAL_WEIGHT, UPDATE, RATE = "an initial weight", "an update of the weights", "the learning rate"
BATCH, OUTPUT, LOSS, GRADIENT, LENGTH = "a batch", "an output", "the loss", "a gradient", "the number of steps"
DRAW = "a random draw"

#: The relative differences that one step's rounding stays below.
VALUE_LIMIT = 1e-3
_INPUT_LIMIT = 1e-4
_LOSS_LIMIT = 1e-4
_UPDATE_LIMIT = 2e-3
GRADIENT_LIMIT = 3e-2
#: The rounding of a float32 weight itself, which a small update drowns in.
_WEIGHT_ROUNDING = 3e-7
#: A gradient that is this small beside the largest one is mostly rounding, as that of a bias before a batch norm is.
_SMALL_GRADIENT = 1e-2


class Difference(NamedTuple):
    step: int
    what: str
    detail: str
    #: Where it was noticed, which is at or after the line that causes it.
    place: str | None


def first_difference(old: Recording, new: Recording) -> Difference | None:
    """Also takes two runs of one side, for which there are no weights or gradients to compare."""
    seen = list(zip(observations(old), observations(new), old.losses, new.losses))
    for step, (old_step, new_step, old_loss, new_loss) in enumerate(seen):
        for what, detail, place in _differences(old_step, new_step, old_loss, new_loss):
            return Difference(step, what, detail, place or new_step["place"])
    if len(old.losses) != len(new.losses):
        detail = f"the old run makes {len(old.losses)}, and the new one {len(new.losses)}"
        return Difference(len(seen), LENGTH, detail, None)
    return None


def observations(recording: Recording) -> list[dict[str, Any]]:
    """Returns what the process whose losses count has seen at each step."""
    by_process: dict[int, list[dict[str, Any]]] = {}
    for event in recording.events:
        if event["kind"] == "seen" and event["rank"] == 0:
            by_process.setdefault(event["pid"], []).append(event)
    return max(by_process.values(), key=len, default=[])


def _differences(
    old: dict[str, Any], new: dict[str, Any], old_loss: float, new_loss: float
) -> Iterator[tuple[str, str, str | None]]:
    """Yields them in the order in which one leads to another."""
    gaps = {kind: _gaps_of(kind, new) for kind in ("weight", "buffer", "gradient")}
    for name, (gap, norm, change) in gaps["weight"].items():
        if change < 0 and gap > _INPUT_LIMIT * norm:
            yield INITIAL_WEIGHT, f"{name} differs by {_share(gap, norm)} of its size", None
        elif change >= 0 and gap > _UPDATE_LIMIT * change + _WEIGHT_ROUNDING * norm:
            yield UPDATE, f"that of {name} differs by {_share(gap, change)}", None
    for old_rate, new_rate in zip(old["rates"], new["rates"]):
        if not math.isclose(old_rate, new_rate, rel_tol=1e-5, abs_tol=1e-12):
            yield RATE, f"it is {new_rate:.6g}, and was {old_rate:.6g}", None
    for number, (old_call, new_call) in enumerate(zip(old["calls"], new["calls"])):
        # What a later model takes may be an earlier one's output, with its rounding.
        for what, side, limit in (
            (BATCH, "input", VALUE_LIMIT if number else _INPUT_LIMIT),
            (OUTPUT, "output", VALUE_LIMIT),
        ):
            if detail := how_parts_differ(old_call[side], new_call[side], limit):
                yield what, f"the model's {side} {detail}", new_call["place"]
    if not losses_agree(old_loss, new_loss, _LOSS_LIMIT, floor=1e-5):
        yield LOSS, f"it is {new_loss:.6g}, and was {old_loss:.6g}", None
    for name, (gap, norm, _) in gaps["buffer"].items():
        if gap > VALUE_LIMIT * norm + 1e-6:
            yield OUTPUT, f"the buffer {name} differs by {_share(gap, norm)}", None
    largest = max((norm for _, norm, _ in gaps["gradient"].values()), default=0)
    for name, (gap, norm, _) in reversed(gaps["gradient"].items()):
        if gap > GRADIENT_LIMIT * max(norm, _SMALL_GRADIENT * largest) + 1e-9:
            yield GRADIENT, f"that of {name} differs by {_share(gap, norm)}", None


def _gaps_of(kind: str, seen: dict[str, Any]) -> dict[str, list[float]]:
    return {key.partition(" ")[2]: gap for key, gap in (seen["gaps"] or {}).items() if key.startswith(kind)}


def losses_agree(old: float, new: float, limit: float, floor: float = 1e-7) -> bool:
    return math.isclose(old, new, rel_tol=limit, abs_tol=floor) or (math.isnan(old) and math.isnan(new))


def how_parts_differ(old: list[dict[str, Any]], new: list[dict[str, Any]], limit: float) -> str:
    """Compares two summaries, and returns words that go on a sentence about the value, or nothing if they agree."""
    if len(old) != len(new):  # Libraries wrap their results in other ways, which says nothing about the numbers.
        return ""
    for old_part, new_part in zip(old, new):
        if "digest" in old_part or "digest" in new_part:
            if old_part.get("digest") != new_part.get("digest"):
                return "holds other values, or holds them in another order"
        elif math.prod(old_part["shape"]) != math.prod(new_part["shape"]):
            return f"has the shape {tuple(new_part['shape'])}, and had {tuple(old_part['shape'])}"
        else:
            # The weights of the sums have a mean square of 1/3.
            gap = max(
                math.sqrt(3) * math.dist(old_part["sums"], new_part["sums"]), abs(old_part["norm"] - new_part["norm"])
            )
            is_exact = old_part["exact"] and new_part["exact"]
            if gap > (
                1e-12 * old_part["norm"] if is_exact else limit * old_part["norm"] + 1e-7 * bool(old_part["shape"])
            ):
                return "holds other integers" if is_exact else f"differs by about {_share(gap, old_part['norm'])}"
    return ""


def _share(part: float, whole: float) -> str:
    return f"{100 * part / whole:.3g}%" if whole else f"{part:.3g}, from 0"
