from __future__ import annotations

import sys
from typing import Any

from compatshim import Changes, Patch

from .._tables import At, missing_name_errors, resolve, supply_names


def with_metaclass(meta: Any, *bases: type) -> type:
    """A base class that steps aside: the class that names it gets `bases` and `meta` instead."""

    def build(cls: type, name: str, _: object, namespace: dict[str, Any]) -> type:
        return meta(name, bases, namespace)

    prepare = classmethod(lambda cls, name, _: meta.__prepare__(name, bases))
    return type.__new__(type("metaclass", (meta,), {"__new__": build, "__prepare__": prepare}), "temporary", (), {})


def raise_from(value: BaseException, from_value: BaseException | None) -> None:
    raise value from from_value


# Everything that the module held from torch 1.0 to 1.13.
NAMES = {
    "PY2": False,
    "PY3": True,
    "PY37": True,
    "FileNotFoundError": FileNotFoundError,
    "StringIO": At("io:StringIO"),
    "bind_method": lambda fn, obj, obj_type: At("types:MethodType").get()(fn, obj),
    "container_abcs": At("collections.abc"),
    "exec_": exec,
    "get_function_from_type": lambda cls, name: getattr(cls, name, None),
    "imap": map,
    "inf": At("math:inf"),
    "int_classes": int,
    "istuple": lambda obj: isinstance(obj, tuple),
    "nan": At("math:nan"),
    "raise_from": raise_from,
    "string_classes": (str, bytes),
    "with_metaclass": with_metaclass,
    **{
        module: At(module) for module in ("builtins", "collections", "io", "itertools", "math", "queue", "sys", "types")
    },
}


def apply(changes: Changes, torch: Any) -> None:
    if "torch._six" in sys.modules:
        supply_names(changes, {"torch._six": NAMES})
    else:
        changes.supply_module("torch._six", lambda: {name: resolve(value) for name, value in NAMES.items()})


def reproduce() -> None:
    import torch
    from torch._six import PY3, container_abcs, inf, int_classes, string_classes

    assert PY3 and torch.tensor([1.0, -4.0]).norm(inf).item() == 4.0
    assert isinstance(b"a", string_classes) and isinstance(1, int_classes) and isinstance({}, container_abcs.Mapping)


PATCH = Patch(
    "torch.six",
    fault="`torch._six` lost names from torch 1.8 on, and was removed in 2.0.",
    fix="Supplies the module with every name that it ever held.",
    remedy="Use `math.inf`, `str` and `collections.abc`.",
    link="https://github.com/pytorch/pytorch/pull/94709",
    symptoms=[
        r"No module named 'torch\._six'",
        *missing_name_errors({"torch._six": NAMES, "torch": ["_six"]}),
    ],
    releases=">=1.8",
    probe=lambda torch: not hasattr(sys.modules.get("torch._six"), "PY3"),
    apply=apply,
    reproducer=reproduce,
)
