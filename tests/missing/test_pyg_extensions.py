"""The stand-ins for torch_scatter, torch_sparse and torch_cluster, against recordings of the compiled packages."""

import sys
from importlib.util import find_spec

import pytest
from support import overlay, python

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(find_spec("torch_scatter") is not None, reason="the real one is here")

#: What old PyG imports beyond the stack's own packages.
PYG_NEEDS = (
    "cloudpickle==3.1.3 joblib==1.6.0 narwhals==2.31.0 pandas==3.1.2 python_dateutil==4.0.0 pytz==2026.6 "
    "scikit_learn==1.10.0 six==1.17.0 threadpoolctl==3.8.0 yacs==0.1.8"
).split()


def test_values_and_gradients_are_those_of_the_compiled_packages(differences):
    pytest.importorskip("scipy")
    assert differences("extensions") == {}


@pytest.mark.skipif(sys.version_info < (3, 12), reason="runs on the newest stack")
@pytest.mark.parametrize(
    "release",
    [pytest.param("1.7.2", marks=pytest.mark.matrix), pytest.param("2.0.4", marks=pytest.mark.matrix), "2.2.0"],
)
def test_old_pyg_computes_what_it_does_on_the_compiled_packages(differences, release):
    path = overlay(f"torch_geometric=={release}", *PYG_NEEDS)
    assert differences("old_pyg", f"pyg-{release}", PYTHONPATH=path) == {}


def test_random_draws_and_what_is_left_out():
    program = """
        import torch, torch_cluster, torch_sparse

        torch.manual_seed(0)
        star = torch_sparse.SparseTensor(row=torch.zeros(5).long(), col=torch.arange(1, 6), sparse_sizes=(6, 6))
        for replace in False, True:
            drawn, nodes = star.sample_adj(torch.zeros(2000).long(), 2, replace)
            pairs = nodes[drawn.storage.col()].view(-1, 2)
            assert ((pairs.flatten().bincount()[1:] - 800).abs() < 100).all()
            assert (pairs[:, 0] == pairs[:, 1]).any() == replace

        # From 0 to 1, a walk goes back to 0, on to 2 (a neighbour of 0) or away to 3, weighted 1/p, 1 and 1/q.
        row, col = torch.tensor([[0, 1, 1, 1, 2, 2, 3], [1, 0, 2, 3, 0, 1, 1]])
        ends = torch_cluster.random_walk(row, col, torch.zeros(7000).long(), 2, p=0.25, q=0.5)[:, 2]
        assert ((ends.bincount() - torch.tensor([4000, 0, 1000, 2000])).abs() < 150).all()

        star.partition(2)
    """
    last_line = python(program, check=False, COMPATSHIM=1).stderr.splitlines()[-1]
    assert last_line.startswith("NotImplementedError: torch_sparse.partition") and "'torch-sparse'" in last_line
