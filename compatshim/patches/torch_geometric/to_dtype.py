from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch

from ._cast import Cast, graph_classes


def apply(changes: Changes, torch_geometric: Any) -> None:
    import torch

    graphs = graph_classes()

    def names_a_floating_dtype(self: Any, /, *args: Any, **kwargs: Any) -> bool:
        """An integer dtype would ruin a graph's features, and stays with PyG, which raises or ignores it."""
        given = (*args, kwargs.get("device"), kwargs.get("dtype"))
        dtypes = [getattr(it, "dtype", it) for it in given if isinstance(it, (torch.dtype, torch.Tensor))]
        return dtypes[0].is_floating_point if len(dtypes) == 1 else not dtypes and kwargs.get("dtype", ...) is None

    def to(stock: Any, self: Any, /, *args: Any, **kwargs: Any) -> Any:
        cast, keys = parse(graphs, list(args), kwargs)
        if cast.dtype is None:
            return self if cast.device is None else stock(self, cast.device, *keys, **cast.options)
        return cast.graph(self, keys)

    for graph_class in graphs:
        if "to" in vars(graph_class):
            changes.wrap(graph_class, "to", when=names_a_floating_dtype, fix=to, raises=TypeError)


def parse(graphs: tuple[type, ...], args: list[Any], options: dict[str, Any]) -> tuple[Cast, list[str]]:
    """Tensor.to's forms, followed by PyG's key names."""
    import torch

    if "device" in options:
        args.insert(0, options.pop("device"))
    device = None
    if args and isinstance(args[0], torch.Tensor):
        args[:1] = args[0].device, args[0].dtype
    if args and not isinstance(args[0], torch.dtype):
        device = args.pop(0)
    dtype = next((it for it in (*args, options.pop("dtype", None)) if isinstance(it, torch.dtype)), None)
    options.update(zip(["non_blocking", "copy"], [it for it in args if isinstance(it, bool)]))
    return Cast(graphs, device, dtype, options), [it for it in args if isinstance(it, str)]


def has_fault(torch_geometric: Any) -> bool:
    import torch
    from torch_geometric.data import Data

    try:
        out = Data(x=torch.zeros(1, dtype=torch.float32), edge_index=torch.zeros(2, 1, dtype=torch.int64)).to(
            torch.float64
        )
    except TypeError:
        return True
    return (out.x.dtype, out.edge_index.dtype) != (torch.float64, torch.int64)


def reproduce() -> None:
    import torch
    from torch_geometric.data import Data

    graph = Data(x=torch.full((3000, 1), 0.5), edge_index=torch.tensor([[0], [2049]]))
    for out in graph.to(torch.float16), graph.to("cpu", torch.float16):
        assert out.x.dtype == torch.float16 and out.x[0].item() == 0.5
        assert out.edge_index.dtype == torch.int64 and out.edge_index.tolist() == [[0], [2049]]
    assert graph.x.dtype == torch.float32


PATCH = Patch(
    "torch_geometric.to_dtype",
    fault="Mixed-precision wrappers such as apex call `.to(torch.float16)` on a graph. PyG 2 raises TypeError, or "
    "with a device first silently does nothing. PyG 1 casts the indices too, so that 2049 becomes 2048.",
    fix="`to(dtype)`, `to(device, dtype)` and `to(tensor)` return a shallow copy in which every tensor is moved and "
    "the floating ones are cast. A call with only a device stays in place.",
    remedy="Cast the floating fields yourself: `graph.x = graph.x.half()`.",
    link="https://pytorch-geometric.readthedocs.io/en/latest/generated/torch_geometric.data.Data.html",
    symptoms=[
        r"to\(\) received an invalid combination of arguments - got \(.*device=(torch\.dtype|Tensor)",
        r"(BaseData|BaseStorage)\.to\(\) got an unexpected keyword argument 'dtype'",
    ],
    releases=">=1.7",
    probe=has_fault,
    apply=apply,
    reproducer=reproduce,
)
