from __future__ import annotations

from compatshim import Changes, Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def mend(changes: Changes, dataclasses: Any) -> None:
    def is_newly_refused(cls: type, name: str, *_: Any) -> bool:
        default = getattr(cls, name, None)
        default = default.default if isinstance(default, dataclasses.Field) else default
        return default.__class__.__hash__ is None and not isinstance(default, (list, dict, set))

    def get_field(stock: Any, cls: type, name: str, *args: Any) -> Any:
        # The check sees a hashable stand-in; the field then gets the real default.
        declared = getattr(cls, name)
        field = declared if isinstance(declared, dataclasses.Field) else dataclasses.field(default=declared)
        default, field.default = field.default, None
        setattr(cls, name, field)
        try:
            return stock(cls, name, *args)
        finally:
            field.default = default
            setattr(cls, name, declared)

    changes.wrap(dataclasses, "_get_field", when=is_newly_refused, fix=get_field)


def apply(changes: Changes, _: Any) -> None:
    changes.after_import("dataclasses", lambda dataclasses: mend(changes, dataclasses))


def reproduce() -> None:
    from dataclasses import dataclass

    @dataclass
    class Optimizer:
        lr: float = 0.1

    @dataclass
    class Config:
        optimizer: Optimizer = Optimizer()  # noqa: RUF009

    assert Config().optimizer.lr == 0.1


PATCH = Patch(
    "python.dataclass_defaults",
    fault="Since Python 3.11 a dataclass refuses any unhashable default, such as another dataclass's instance.",
    fix="Refuses only lists, dicts and sets, as before. All instances share the default, as they did.",
    remedy="Use `field(default_factory=...)`.",
    link="https://docs.python.org/3/library/dataclasses.html#mutable-default-values",
    symptoms=[r"mutable default <class '(?!list'|dict'|set').*> for field \w+ is not allowed"],
    releases=">=3.11",
    apply=apply,
    reproducer=reproduce,
)
