from __future__ import annotations

from compatshim import Changes, Patch, Unavailable
from compatshim.kit import release, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def apply(changes: Changes, torchvision: Any) -> None:
    def forward_hooks(module: Any) -> None:
        base = module.Transform

        def has_only_old_hooks(self: Any, *args: Any) -> bool:
            return type(self).transform == base.transform and hasattr(type(self), "_transform")

        changes.wrap(
            base,
            "transform",
            when=has_only_old_hooks,
            fix=lambda stock, self, inpt, params: self._transform(inpt, params),
        )
        changes.wrap(
            base,
            "make_params",
            when=lambda self, inputs: has_only_old_hooks(self) and hasattr(self, "_get_params"),
            fix=lambda stock, self, inputs: self._get_params(inputs),
        )

    changes.after_import("torchvision.transforms.v2._transform", forward_hooks)


def reproduce() -> None:
    if (release(resolve("torchvision:__version__")) or ()) < (0, 15):
        raise Unavailable("the v2 transforms came with torchvision 0.15")
    hooks = {"_get_params": lambda self, inputs: {"by": 2}, "_transform": lambda self, x, params: x + params["by"]}
    shift = type("Shift", (resolve("torchvision.transforms.v2").Transform,), hooks)()
    assert shift(resolve("torch").ones(1, 1, 1)).item() == 3


PATCH = Patch(
    "torchvision.v2_hooks",
    fault="torchvision 0.21 renamed the hooks `_transform` and `_get_params` of a v2 `Transform`, so a subclass that "
    "defines them raises NotImplementedError.",
    fix="Calls the old hooks of a class that lacks the new ones.",
    remedy="Rename them to `transform` and `make_params`.",
    link="https://github.com/pytorch/vision/pull/8787",
    symptoms=[r"(?s)transforms.v2._transform\.py.{0,30} in transform\n.{0,80}NotImplementedError"],
    releases=">=0.21",
    apply=apply,
    reproducer=reproduce,
)
