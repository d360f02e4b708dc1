"""Values and gradients of torch_scatter, torch_sparse and torch_cluster. An argument gives the seed of the inputs."""
# ruff: noqa: B023

import itertools
import math
import pickle
import random
import sys

import torch
import torch_cluster
import torch_scatter
import torch_sparse
from results import finish, note
from torch_sparse import SparseTensor

draw = random.Random(sys.argv[1] if sys.argv[1:] else 0)


def integers(low, high, *shape):
    return torch.tensor([draw.randrange(low, high) for _ in range(math.prod(shape))], dtype=torch.long).view(shape)


def numbers(*shape):
    """Few distinct values, so that there are ties and zeros."""
    return integers(-4, 5, *shape) / 2


def points(*shape):
    return torch.tensor([draw.random() for _ in range(math.prod(shape))]).view(shape)


def with_gradients(function, *inputs):
    leaves = [it.clone().requires_grad_(it.is_floating_point()) for it in inputs]
    result = function(*leaves)
    out = result[0] if isinstance(result, tuple) else result.storage.value() if hasattr(result, "coo") else result
    if out is None or not out.requires_grad or not out.numel():
        return result
    upstream = torch.arange(1, out.numel() + 1).view(out.shape).to(out.dtype)
    return result, torch.autograd.grad(out, leaves, upstream, allow_unused=True)


def scatter_cases():
    layouts = {
        "vector": (numbers(9), integers(0, 4, 9), -1),
        "rows": (numbers(6, 2), integers(0, 4, 6), 0),
        "middle": (numbers(2, 5, 2).double(), integers(0, 3, 5), -2),
        "each element": (numbers(2, 5), integers(0, 4, 2, 5), 1),
        "leading axes": (numbers(2, 4, 2), integers(0, 3, 2, 4), 1),
        "integers": (integers(-9, 9, 8), integers(0, 4, 8), 0),
        "empty": (numbers(0, 2), integers(0, 1, 0), 0),
    }
    for (layout, (src, index, dim)), how in itertools.product(layouts.items(), ["sum", "mean", "min", "max", "mul"]):
        function = getattr(torch_scatter, f"scatter_{how}")
        shape = [5 if axis == dim % src.dim() else size for axis, size in enumerate(src.shape)]
        out = numbers(*shape).to(src.dtype)
        note(f"scatter {how} {layout}", lambda: with_gradients(lambda it: function(it, index, dim, None, 5), src))
        note(f"scatter {how} {layout}, no size", lambda: torch_scatter.scatter(src, index, dim, reduce=how))
        note(
            f"scatter {how} {layout}, out",
            lambda: with_gradients(lambda it: function(it, index, dim, out.clone()), src),
        )
        # The compiled segment functions crash on an empty source.
        if how == "mul" or not src.numel() or (index.dim() == 1 and dim % src.dim()):
            continue
        index = index.sort().values
        pointers = torch.searchsorted(index, torch.arange(6).expand(*index.shape[:-1], 6).contiguous())
        coo, csr = (getattr(torch_scatter, f"segment_{how}_{form}") for form in ("coo", "csr"))
        note(f"coo {how} {layout}", lambda: with_gradients(lambda it: coo(it, index, None, 5), src))
        note(f"coo {how} {layout}, no size", lambda: torch_scatter.segment_coo(src, index, reduce=how))
        note(f"csr {how} {layout}", lambda: with_gradients(lambda it: csr(it, pointers), src))
        note(f"csr {how} {layout}, inner", lambda: torch_scatter.segment_csr(src, pointers[..., 1:3], reduce=how))
        # Where `out` wins, the compiled code reports the position of an earlier slot. So only values are compared.
        note(f"coo {how} {layout}, out", lambda: torch_scatter.segment_coo(src, index, out.clone(), reduce=how))
        note(f"csr {how} {layout}, out", lambda: csr(src, pointers, out.clone()))
        if how == "sum":
            note(f"gather coo {layout}", lambda: with_gradients(lambda it: torch_scatter.gather_coo(it, index), out))
            note(f"gather csr {layout}", lambda: with_gradients(lambda it: torch_scatter.gather_csr(it, pointers), out))
    for (layout, (src, index, dim)), how in itertools.product(
        layouts.items(), ["softmax", "log_softmax", "logsumexp", "std"]
    ):
        function = getattr(torch_scatter, f"scatter_{how}")
        src = points(*src.shape).double() if src.is_floating_point() else src
        note(f"{how} {layout}", lambda: with_gradients(lambda it: function(it, index, dim, dim_size=5), src))
    odd, index = torch.tensor([-math.inf, math.nan, 1, math.inf, -math.inf, 2]), torch.tensor([0, 1, 1, 2, 3, 3])
    for how in "min", "max", "sum":
        note(f"{how} of odd values", lambda: getattr(torch_scatter, f"scatter_{how}")(odd, index, dim_size=5))
    note("logsumexp of -inf", lambda: torch_scatter.scatter_logsumexp(odd[[0, 4, 5]], index[[0, 4, 5]]))
    note("logsumexp into out", lambda: torch_scatter.scatter_logsumexp(odd[[2, 5]], index[:2], out=torch.ones(2)))
    note("biased std", lambda: torch_scatter.scatter_std(points(6), index, unbiased=False))
    note("max of float16", lambda: torch_scatter.scatter_max(numbers(6).half(), index))
    note("scripted", lambda: torch.jit.script(torch_scatter.scatter)(numbers(6), index, 0, None, None, "max"))
    note("unknown reduction", lambda: torch_scatter.scatter(odd, index, reduce="median"))
    note("index out of range", lambda: torch_scatter.scatter_add(odd, index, dim_size=2))


def sparse_cases():
    cells = torch.tensor(draw.sample(range(30), 11))
    index, value = torch.stack([torch.div(cells, 5, rounding_mode="floor"), cells % 5]), points(11)
    dense, batched, column, mask = numbers(5, 2), numbers(2, 5, 2), numbers(6, 1), integers(0, 2, 11).bool()
    nodes = torch.tensor([3, 0, 4])
    expressions = (
        "a; a.csr(); a.csc(); a.t(); a.to_dense(); a.to_symmetric(); a.to_symmetric('max').is_symmetric(); "
        "a.is_symmetric(); a.sizes(); a.numel(); a.density(); a.dtype(); a.double(); a.to(torch.half); a.clone() == a; "
        "a.sum(); a.sum(0); a.sum(1); a.mean(0); a.mean(1); a.min(0); a.max(1); a.max(); a.fill_value(2.0); "
        "a.set_diag(); a.fill_diag(3.0, 1); a.fill_diag(3.0, -2); a.remove_diag(); a.get_diag(); "
        "a[1:4]; a[:, 1:3]; a[nodes]; a[:, nodes]; a[2]; a[..., -2:]; a[nodes, nodes]; a[mask[:6]]; a[[0, 2]]; "
        "a.narrow(0, 1, 3); a.masked_select(1, mask[:5]); a.masked_select_nnz(mask, 'coo'); "
        "a.masked_select_nnz(mask, 'csc'); a.set_value(value, 'csc'); a[:5].permute(torch.tensor([4, 2, 0, 1, 3])); "
        "a * column; a * dense[:, :1].t(); a + column.clone(); a + a.t(); a.mul_nnz(value, 'coo'); "
        "a.sparse_resize((7, 8)); a.sparse_reshape(-1, 3); a.storage.rowcount(); a.storage.colcount(); "
        "a.storage.csr2csc(); a.storage.csc2csr(); a.storage.colptr(); "
        "torch_sparse.cat([a, a], 0); torch_sparse.cat([a, a], 1); torch_sparse.cat([a, a.t()], (0, 1)); "
        "torch_sparse.cat([a, a.t()], (0, 1)).__narrow_diag__((6, 5), (5, 6)); "
        "a @ a.t(); a @ batched; a @ dense.long(); a.sample_adj(nodes, -1); a[:5].saint_subgraph(nodes); "
        "SparseTensor.from_dense(a.to_dense()); SparseTensor.from_scipy(a.to_scipy('csc')); "
        "SparseTensor.from_torch_sparse_coo_tensor(a.to_torch_sparse_coo_tensor()); pickle.loads(pickle.dumps(a)); "
        "sorted(vars(a.storage)), type(a).__module__, type(a.storage).__module__; repr(a).split(); a * dense"
    ).split("; ")
    names = {**globals(), **locals(), "pickle": pickle}
    for kind, values in ("weighted", value), ("bare", None):
        for expression in expressions:
            names["a"] = SparseTensor.from_edge_index(index, values, (6, 5))
            note(f"{kind}: {expression}", lambda: eval(expression, names))
    for how in "sum", "mean", "min", "max":

        def product(other, values=None):
            return torch_sparse.matmul(SparseTensor.from_edge_index(index, values, (7, 5)), other, how)

        note(f"matmul {how}", lambda: with_gradients(product, dense, value))
        note(f"bare matmul {how}", lambda: with_gradients(product, batched))
        repeated, rows = integers(0, 3, 2, 8), points(8, 2)
        note(
            f"coalesce {how}",
            lambda: with_gradients(lambda it: torch_sparse.coalesce(repeated, it, 3, 3, how)[::-1], rows),
        )
    note("elementwise", lambda: SparseTensor.from_edge_index(index, value) * SparseTensor.eye(4))
    note("transpose", lambda: torch_sparse.transpose(index, value, 6, 5))
    note("spmm", lambda: with_gradients(lambda *it: torch_sparse.spmm(index, it[0], 6, 5, it[1]), value, dense))
    note("spspmm", lambda: torch_sparse.spspmm(index, value, index.flip(0), value, 6, 5, 6, coalesced=True))
    note("spadd", lambda: torch_sparse.spadd(index, value, index[:, :4], value[:4], 6, 5))
    note("eye", lambda: (torch_sparse.eye(2), SparseTensor.eye(3, 2)))
    note("too small", lambda: SparseTensor.from_edge_index(index, None, (1, 1)))
    note("no entries", lambda: SparseTensor.from_edge_index(index[:, :0], None, (2, 5)) @ dense)

    operators = torch.ops.torch_sparse
    pointers, sources, _ = SparseTensor.from_edge_index(index, None, (6, 6)).csr()
    types = {"b__cites__a": ("b", "cites", "a"), "a__to__b": ("a", "to", "b"), "a__to__a": ("a", "to", "a")}
    for directed in True, False:
        note(
            f"neighbours {directed}",
            lambda: operators.neighbor_sample(pointers, sources, nodes[:2], [-1, -1], False, directed),
        )
        graph = ["a", "b"], list(types.values()), dict.fromkeys(types, pointers), dict.fromkeys(types, sources)
        hops = {key: [-1, -1] for key in types}
        note(
            f"typed neighbours {directed}",
            lambda: operators.hetero_neighbor_sample(*graph, {"a": nodes[:2]}, hops, 2, False, directed),
        )
    note("pointers", lambda: (operators.ptr2ind(pointers, 11), operators.ind2ptr(index[0].sort().values, 7)))


def cluster_cases():
    def in_order(pairs):
        """The compiled search gives a point's neighbours in the order of its tree."""
        return sorted(pairs.t().tolist())

    x, y = points(12, 3), points(5, 3)
    for name, batches in (
        ("one cloud", (None, None)),
        ("clouds", (torch.tensor([0] * 2 + [1] * 10), torch.tensor([0, 0, 1, 1, 1]))),
    ):
        note(f"knn, {name}", lambda: torch_cluster.knn(x, y, 3, *batches))
        note(f"knn graph, {name}", lambda: torch_cluster.knn_graph(x, 2, batches[0]))
        note(f"with loops, {name}", lambda: torch_cluster.knn_graph(x, 2, batches[0], True, "target_to_source"))
        note(f"radius, {name}", lambda: in_order(torch_cluster.radius(x, y, 0.5, *batches)))
        note(f"radius graph, {name}", lambda: in_order(torch_cluster.radius_graph(x, 0.5, batches[0])))
        note(f"at most two, {name}", lambda: torch_cluster.radius(x, y, 9, *batches, max_num_neighbors=2)[0])
        note(f"nearest, {name}", lambda: torch_cluster.nearest(x, y, *batches))
        note(f"fps, {name}", lambda: torch_cluster.fps(x, batches[0], 0.3, random_start=False))
    note("on the radius", lambda: torch_cluster.radius(torch.arange(3.0), torch.zeros(1), 1.0))
    note("no points", lambda: torch_cluster.knn(x[:0], y, 2))
    note("grid", lambda: torch_cluster.grid_cluster(x, torch.tensor([0.3, 0.5, 0.2])))
    note("bounded grid", lambda: torch_cluster.grid_cluster(x, torch.ones(3) / 4, -torch.ones(3), torch.ones(3)))
    ring = torch.arange(4), torch.tensor([1, 2, 0, 4])
    note("forced walk", lambda: torch_cluster.random_walk(*ring, torch.tensor([0, 3]), 3, return_edge_indices=True))
    pairs = torch.tensor([0, 1, 1, 2, 2, 3]), torch.tensor([1, 0, 2, 1, 3, 2])
    note("forced matching", lambda: torch_cluster.graclus_cluster(*pairs, torch.tensor([2.0, 2, 1, 1, 2, 2]), 5))


scatter_cases()
sparse_cases()
cluster_cases()
finish()
