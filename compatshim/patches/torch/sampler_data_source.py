from __future__ import annotations

from typing import Any

from compatshim import Call, Changes, Patch


def apply(changes: Changes, torch: Any) -> None:
    sampler = torch.utils.data.Sampler

    def __init__(self: Any, /, *args: Any, **kwargs: Any) -> None:
        # Another base class may come after Sampler, and the arguments are then its own.
        following = type(self).__mro__[type(self).__mro__.index(sampler) + 1 : -1]
        is_data_source = len(args) + len(kwargs) == 1 and kwargs.keys() <= {"data_source"}
        if is_data_source and not any("__init__" in vars(base) for base in following):
            changes.note_use()
        else:
            super(sampler, self).__init__(*args, **kwargs)

    changes.replace(sampler, "__init__", __init__)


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
