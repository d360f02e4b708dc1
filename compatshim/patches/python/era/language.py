"""Python's own syntax and library."""

from __future__ import annotations

import sys
from _functools import partial  # This file may be loaded in the middle of `import functools`.

from compatshim.engine import caller, state
from compatshim.era import dates, session
from compatshim.era.behaviour import Behaviour
from compatshim.era.old_code import is_old_frame
from compatshim.era.rules import OnCall, OnValue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def is_whole_float(value: Any) -> bool:
    return isinstance(value, float) and value.is_integer()


def whole_floats_as_integers(stock: Any, *args: Any) -> Any:
    return (
        partial(stock, *[int(it) if is_whole_float(it) else it for it in args])
        if any(map(is_whole_float, args))
        else None
    )


def on_a_generator(action: Any) -> Any:
    """The same action for a method of `random.Random`."""

    def on_method(stock: Any, generator: Any, *args: Any, **kwargs: Any) -> Any:
        return action(stock.__get__(generator), *args, **kwargs)

    return on_method


def in_random(names: str, action: Any) -> list[OnCall]:
    methods = " ".join(f"Random.{name}" for name in names.split())
    return [OnCall("random", names, action), OnCall("random", methods, on_a_generator(action))]


def seed_with_a_hash(stock: Any, a: Any) -> Any:
    if a is None or isinstance(a, (int, float, str, bytes, bytearray)):
        return None
    return partial(stock, hash(a) % (2 * (sys.maxsize + 1)))


def shuffle_with(items: Any, draw: Any) -> None:
    for last in range(len(items) - 1, 0, -1):
        other = int(draw() * (last + 1))
        items[last], items[other] = items[other], items[last]


def shuffle_with_a_function(stock: Any, x: Any, random: Any) -> Any:
    return partial(stock, x) if random is None else partial(shuffle_with, x, random)


class NestingPartial(partial):
    def __new__(cls, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        self = super().__new__(cls, function, *args, **kwargs)
        self.__setstate__((function, args, kwargs, None))
        return self


def old_spelling(annotation: Any) -> str:
    """Return the repr of a type from `typing` as Python 3.8 wrote it."""
    import typing

    if annotation is type(None):
        return "NoneType"
    arguments = typing.get_args(annotation)
    if typing.get_origin(annotation) is typing.Union:
        return f"typing.Union[{', '.join(map(old_spelling, arguments))}]"
    if isinstance(annotation, type):
        return f"{annotation.__module__}.{annotation.__qualname__}".replace("builtins.", "")
    text = repr(annotation)
    for argument in filter(holds_a_union, arguments):
        text = text.replace(repr(argument), old_spelling(argument))
    return text


def holds_a_union(value: Any) -> bool:
    if type(value).__module__ != "typing":
        return False
    typing = sys.modules["typing"]
    return typing.get_origin(value) is typing.Union or any(map(holds_a_union, typing.get_args(value)))


class Spelled(str):
    """Text that stands for a type on its way into a string."""

    __repr__ = str.__str__


def spelled_as_of_old(value: Any) -> Any:
    return Spelled(old_spelling(value)) if holds_a_union(value) else value


def existed_in_the_era(supply: Any) -> bool:
    package = supply.patch_id.partition(".")[0]
    bounds = state.records[supply.patch_id].patch.releases.split(",")
    removed_in = supply.release or next((bound[2:] for bound in bounds if bound.startswith(">=")), "")
    if session.era is None or package not in dates.RELEASES or not removed_in[:1].isdigit():
        return False
    return session.era.is_before(package, removed_in) and is_old_frame(next(asking_frames()))


def asking_frames() -> Any:
    return (frame for frame in caller.frames() if frame.f_code.co_name not in ("__getattr__", "__getattribute__"))


def passes_async(node: Any, source: Any) -> bool:
    if source.keyword(node, "async") is not None:
        return True
    # The parser has renamed it for torch's methods, and the name's length gives it away.
    keywords = [it for it in getattr(node, "keywords", ()) if it.arg == "non_blocking" and hasattr(it, "col_offset")]
    return any(0 < it.value.col_offset - it.col_offset < len("non_blocking") for it in keywords)


PATCHES = [
    Behaviour(
        "python.era.names_of_the_time",
        changed="",
        then="`hasattr`, a guarded import and other probes find the removed names that the era's releases had.",
        now="The shim hides a removed name from code that only asks for it, which then takes its fallback.",
        example='hasattr(torch, "rfft")',
        old_value="True",
        remedy="Remove the probe, and use today's name.",
        apply=lambda changes, _: changes.replace(state, "shows_supply", existed_in_the_era),
    ),
    Behaviour(
        "python.era.async_as_a_name",
        changed="3.7",
        then="`async` is a name like any other, and `x.cuda(async=True)` means `non_blocking`.",
        now="`async` is a keyword, so such a file does not parse.",
        example="dict(async=True)",
        old_value="{'async': True}",
        remedy="Write `non_blocking=True`.",
        rules=[OnValue("builtins", "async_name", lambda _: True)],
        finds=[passes_async],
        symptoms=[r"\basync *=.*\n.*\nSyntaxError"],
    ),
    Behaviour(
        "python.era.stop_iteration",
        changed="3.7",
        then="A StopIteration inside a generator ends it.",
        now="A StopIteration inside a generator becomes a RuntimeError.",
        example="def first(items): yield next(items)\nlist(first(iter([])))",
        old_value="[]",
        remedy="Catch it, and `return`.",
        rules=[OnValue("builtins", "generator_end", lambda _: StopIteration)],
        symptoms=[r"generator raised StopIteration"],
    ),
    Behaviour(
        "python.era.optional_spelling",
        changed="3.9",
        then="`Optional[int]` prints as `typing.Union[int, NoneType]`, which argument parsers look for.",
        now="`Optional[int]` prints in another way, so a parser that reads that text misses optional fields.",
        example="from typing import List, Optional\nstr(Optional[List[int]])",
        old_value="'typing.Union[typing.List[int], NoneType]'",
        remedy="Read the type with `typing.get_origin` and `typing.get_args`.",
        rules=[OnValue("builtins", "format", spelled_as_of_old)],
    ),
    Behaviour(
        "python.era.factorial_of_floats",
        changed="3.10",
        then="`math.factorial` takes a whole float.",
        now="`math.factorial` refuses floats.",
        example="import math\nmath.factorial(4.0)",
        old_value="24",
        remedy="Convert it with `int`.",
        rules=[OnCall("math", "factorial", whole_floats_as_integers)],
        symptoms=[r"factorial\(.*\n(.*\n)?TypeError: 'float' object cannot be interpreted"],
    ),
    Behaviour(
        "python.era.nested_partials",
        changed="3.10",
        then="A subclass of `functools.partial` keeps a partial that it is given as its `func`, as pyro needs.",
        now="A subclass of `functools.partial` takes apart a partial that it is given.",
        example="from functools import partial\nclass Bound(partial): pass\nBound(partial(max, 1)).args",
        old_value="()",
        remedy="Wrap the inner partial in a function.",
        rules=[OnValue("builtins", "partial_base", lambda base: NestingPartial if base is partial else base)],
    ),
    Behaviour(
        "python.era.random_arguments",
        changed="3.11",
        then="`random.seed` takes anything hashable, and `shuffle` a function.",
        now="`random.seed` needs a number or a string, and `shuffle` takes one argument.",
        example="items = [1, 2, 3]\nrandom.shuffle(items, lambda: 0.0)\nitems",
        old_value="[2, 3, 1]",
        remedy="Pass `int(seed)` to `seed`, and shuffle with a `random.Random` of your own.",
        rules=[
            *in_random("seed", seed_with_a_hash),
            *in_random("shuffle", shuffle_with_a_function),
        ],
        symptoms=[r"The only supported seed types are", r"shuffle\(\) takes 2 positional arguments but 3"],
    ),
]
