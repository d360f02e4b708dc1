import collections
import copy
import importlib.util
import pickle

import pytest
import torch
from support import release

import compatshim

import torch_geometric  # isort: skip
from torch_geometric import data as pyg  # isort: skip

needs_pyg_2 = pytest.mark.skipif(release(torch_geometric) < (2, 0), reason="PyG 1 has no storages")
HALF = torch.float16


def graph(**fields):
    return pyg.Data(x=torch.full((3000, 1), 1.0001), edge_index=torch.tensor([[0], [2049]]), **fields)


@pytest.mark.parametrize(
    ("args", "kwargs"),
    [
        ((HALF,), {}),
        (("cpu", HALF), {}),
        ((torch.device("cpu"), HALF, True), {}),
        ((torch.zeros(1, dtype=HALF),), {"non_blocking": True}),
        ((), {"dtype": HALF}),
        ((), {"device": "cpu", "dtype": HALF}),
        ((None, HALF), {}),
        (("cpu",), {"dtype": HALF}),
    ],
)
def test_every_form_casts_floats_only_and_spares_the_caller(args, kwargs):
    source = graph(mask=torch.tensor([True]), phase=torch.tensor([1j]))
    out = source.to(*args, **kwargs)
    assert [out[key].dtype for key in ("x", "mask", "phase")] == [HALF, torch.bool, torch.complex64]
    assert out.edge_index is source.edge_index and source.x.dtype == torch.float32


def test_key_names_limit_the_cast():
    source = graph(y=torch.ones(1))
    for out in source.to(HALF, "x"), source.to("cpu", HALF, "x"), source.to("cpu", "x", dtype=HALF):
        assert (out.x.dtype, out.y.dtype) == (HALF, torch.float32)


def test_a_device_alone_moves_in_place():
    source = graph()
    assert source.to("cpu") is source and source.to("cpu", "x") is source and source.to("cpu", dtype=None) is source


@pytest.mark.skipif(release(torch) < (1, 10), reason="the meta device stands in for a GPU")
def test_every_tensor_moves():
    out = graph(hops=(torch.tensor([1]),)).to("meta", HALF)
    assert out.x.is_meta and out.edge_index.is_meta and out.hops[0].is_meta


@pytest.mark.parametrize("target", [torch.int64, torch.bool, torch.complex64, torch.zeros(1, dtype=torch.int32)])
def test_a_dtype_that_is_not_floating_is_left_to_pyg(target):
    def outcome():
        try:
            return graph().to(target).x.dtype  # PyG 1 takes any.
        except TypeError as error:
            return str(error)

    with compatshim.disabled("*"):
        stock = outcome()
    assert outcome() == stock


def test_errors_are_not_hidden():
    with pytest.raises(RuntimeError, match="device"):
        pyg.Data(inner=graph()).to("no such device", HALF)


def test_containers_keep_their_types():
    Pair = collections.namedtuple("Pair", "weight index")
    w, i = torch.ones(1), torch.tensor([2049])
    ordered = collections.OrderedDict(w=w, i=i)
    out = graph(a=[w, i], b=(w, i), c=Pair(w, i), d=ordered, inner=pyg.Data(w=w, i=i), text=b"raw").to(HALF)
    assert [type(out[key]) for key in "abcd"] == [list, tuple, Pair, collections.OrderedDict] and out.text == b"raw"
    for weight, index in out.a, out.b, out.c, out.d.values(), (out.inner.w, out.inner.i):
        assert weight.dtype == HALF and index is i
    assert ordered["w"] is w


def test_sparse_and_packed_tensors_and_gradients():
    weight = torch.ones(2, 2, requires_grad=True)
    packed = torch.nn.utils.rnn.pack_sequence([torch.ones(2, 1)])
    out = graph(weight=weight, adj=torch.eye(2).to_sparse(), packed=packed).to(torch.float64)
    assert out.adj.is_sparse and out.adj.dtype == out.packed.data.dtype == torch.float64
    out.weight.sum().backward()
    assert weight.grad.tolist() == [[1, 1], [1, 1]]


@pytest.mark.skipif(not importlib.util.find_spec("torch_sparse"), reason="only the stacks for old PyG have it")
def test_torch_sparse():
    from torch_sparse import SparseTensor

    at = {"row": torch.tensor([0]), "col": torch.tensor([2049])}
    values = {"floats": torch.ones(1), "counts": torch.tensor([2049]), "bare": None}
    out = graph(**{key: SparseTensor(value=value, **at) for key, value in values.items()}).to(HALF)
    assert out.floats.storage.value().dtype == HALF and out.floats.storage.col().tolist() == [2049]
    assert out.counts.storage.value().tolist() == [2049] and not out.bare.has_value()


@pytest.mark.skipif(not hasattr(torch_geometric, "Index"), reason="Index came with PyG 2.6")
def test_index_classes_survive():
    edges, index = torch_geometric.EdgeIndex([[0], [2049]]), torch_geometric.Index([2049])
    out = pyg.Data(edge_index=edges, index=index).to("cpu", HALF)
    assert (type(out.edge_index), type(out.index)) == (type(edges), type(index)) and out.index.tolist() == [2049]


def test_a_batch_can_still_be_taken_apart():
    out = pyg.Batch.from_data_list([graph(), graph()]).to(HALF)
    second = out.to_data_list()[1]
    assert out.batch.dtype == torch.int64 and second.x.dtype == HALF and second.edge_index.tolist() == [[0], [2049]]


def test_temporal_data():
    ids = torch.tensor([2049])
    out = pyg.TemporalData(src=ids, dst=ids, t=ids, msg=torch.ones(1, 2)).to(HALF)
    assert out.msg.dtype == HALF and out.src.tolist() == out.t.tolist() == [2049]


@needs_pyg_2
def test_hetero_data_and_its_storages():
    source = pyg.HeteroData()
    source["shop"].x, source["shop", "near", "shop"].edge_index = torch.ones(2, 1), torch.tensor([[0], [1]])
    out = source.to(HALF)
    assert out["shop"].x.dtype == source["shop"].to(HALF).x.dtype == HALF
    assert out["near"].size() == (2, 2) and source["shop"].x.dtype == torch.float32


def old_layout(kind=pyg.Data, **fields):
    old = kind.__new__(kind)
    vars(old).update(fields)
    return old


@needs_pyg_2
def test_an_old_graph_migrates_at_first_use():
    fields = {"x": None, "edge_index": torch.tensor([[0], [1]]), "name": "ring", "__num_nodes__": 5}
    for old in old_layout(**fields), copy.copy(old_layout(**fields)), copy.deepcopy(old_layout(**fields)):
        old.name = "line"
        assert (old.num_nodes, old.name, old.x, hasattr(old, "absent")) == (5, "line", None, False)
        assert pickle.loads(pickle.dumps(old)).to_dict().keys() == {"edge_index", "name", "num_nodes"}


@needs_pyg_2
def test_the_known_workaround_for_old_graphs_still_works():
    old = old_layout(x=torch.ones(2, 1), edge_index=None)
    assert pyg.Data(**old.__dict__).x.tolist() == [[1], [1]]


@needs_pyg_2
def test_an_old_processed_dataset_gives_its_graphs():
    class Processed(pyg.InMemoryDataset):
        pass

    dataset = Processed()
    dataset.data = old_layout(edge_index=torch.tensor([[0, 2], [1, 0]]), **{"__num_nodes__": [2, 7]})
    dataset.slices = {"edge_index": torch.tensor([0, 1, 2])}
    assert [(it.num_nodes, it.edge_index.tolist()) for it in dataset] == [(2, [[0], [1]]), (7, [[2], [0]])]
