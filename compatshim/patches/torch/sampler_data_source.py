from __future__ import annotations

import functools
from typing import Any

from compatshim import Call, Changes, Patch
from compatshim.kit import caller


class Initializer:
    """Stands as `Sampler.__init__`, and gives the one that the class would have inherited.

    Only where that is `object.__init__`, and it is about to be called, does it give one that takes `data_source`.
    """

    def __init__(self, changes: Changes, sampler: Any) -> None:
        self.changes, self.sampler = changes, sampler

    def __get__(self, instance: Any, owner: Any) -> Any:
        inherited: Any = super(self.sampler, owner).__init__
        is_called = instance is not None or next(caller.frames()).f_code.co_name == "__init__"
        if inherited is object.__init__ and is_called:
            return self.initialize if instance is None else functools.partial(self.initialize, instance)
        return inherited if instance is None else super(self.sampler, instance).__init__

    def initialize(self, instance: Any, /, *args: Any, **kwargs: Any) -> None:
        is_data_source = len(args) + len(kwargs) == 1 and kwargs.keys() <= {"data_source"}
        cls: Any = type(instance)
        if cls.__new__ is not object.__new__ and cls.__init__ is object.__init__:
            return  # The arguments were meant for the class's own __new__.
        if is_data_source and not caller.has_fallback(TypeError, "torch"):
            self.changes.note_use()
        else:
            object.__init__(instance, *args, **kwargs)


def apply(changes: Changes, torch: Any) -> None:
    sampler = torch.utils.data.Sampler
    changes.replace(sampler, "__init__", Initializer(changes, sampler))


def reproduce() -> None:
    from torch.utils.data import DataLoader, Sampler

    class Reverse(Sampler):
        def __init__(self, data_source: list[int]) -> None:
            super().__init__(data_source)
            self.count = len(data_source)

        def __iter__(self) -> Any:
            return reversed(range(self.count))

    data = [10, 20, 30]
    assert next(iter(DataLoader(data, batch_size=3, sampler=Reverse(data)))).tolist() == [30, 20, 10]


PATCH = Patch(
    "torch.sampler_data_source",
    fault="`Sampler.__init__` no longer takes `data_source`, which custom samplers pass up to it.",
    fix="Accepts it and, as before, ignores it.",
    remedy="Call `super().__init__()` with no argument.",
    link="https://docs.pytorch.org/docs/stable/data.html#torch.utils.data.Sampler",
    symptoms=[r"(?s)super\(.*\)\.__init__\(.*object\.__init__\(\) takes exactly one argument"],
    calls=[Call("torch.utils.data.*Sampler.__init__", positional=2)],
    releases=">=2.2",
    probe=lambda torch: "__init__" not in vars(torch.utils.data.Sampler),
    apply=apply,
    reproducer=reproduce,
)
