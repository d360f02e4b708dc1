from compatshim import Patch
from compatshim.kit import beside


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
    releases="<2.2",
    rows=beside(__file__),
    reproducer=reproduce,
)
