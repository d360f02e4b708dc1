from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch

from .._tables import At, missing_name_errors, supply_names

NAMES = {"torch.utils._pytree": {"register_pytree_node": At(f"{__name__}:register_pytree_node")}}


def register_pytree_node(
    cls: type,
    flatten_fn: Any,
    unflatten_fn: Any,
    *,
    serialized_type_name: str | None = None,
    to_dumpable_context: Any = None,
    from_dumpable_context: Any = None,
    flatten_with_keys_fn: Any = None,
) -> None:
    """The other arguments serve key paths and serialized specs, which only torch 2.1 has in part."""
    from torch.utils import _pytree

    contexts = {"to_dumpable_context": to_dumpable_context, "from_dumpable_context": from_dumpable_context}
    _pytree._register_pytree_node(
        cls, flatten_fn, unflatten_fn, **(contexts if hasattr(_pytree, "treespec_dumps") else {})
    )


def apply(changes: Changes, torch: Any) -> None:
    supply_names(changes, NAMES)


def reproduce() -> None:
    from torch.utils import _pytree

    _pytree.register_pytree_node(
        complex, lambda z: ([z.real, z.imag], None), lambda parts, _: complex(*parts), serialized_type_name="complex"
    )
    leaves, spec = _pytree.tree_flatten(1 + 2j)
    assert leaves == [1, 2] and _pytree.tree_unflatten([3, 4], spec) == 3 + 4j


PATCH = Patch(
    "torch.pytree_register_node",
    fault="Before torch 2.2 there is no public `register_pytree_node`.",
    fix="Supplies it, with the later signature, on top of the private one.",
    remedy="Fall back to `_register_pytree_node`.",
    link="https://github.com/pytorch/pytorch/blob/v2.2.0/torch/utils/_pytree.py",
    symptoms=missing_name_errors(NAMES),
    releases="<2.2",
    apply=apply,
    reproducer=reproduce,
)
