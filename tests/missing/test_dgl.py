"""DGL's own old releases run on this torch. Their wheels are for another Python, and load their library with ctypes."""

import sys

import pytest
from support import needs, python, run

needs("torch", "scipy", "networkx")
PROGRAM = """
    import torch, dgl, dgl.function as fn

    sources, targets = torch.tensor([0, 1, 2, 0]), torch.tensor([1, 2, 0, 0])
    graph = dgl.DGLGraph()
    graph.add_nodes(3)
    graph.add_edges(sources, targets)
    nodes, edges = torch.randn(3, 2, requires_grad=True), torch.randn(4, 1, requires_grad=True)
    graph.ndata["h"], graph.edata["w"] = nodes, edges
    graph.update_all(fn.u_mul_e("h", "w", "m"), fn.sum("m", "s"))
    sums = graph.ndata["s"], torch.zeros(3, 2).index_add(0, targets, nodes[sources] * edges)
    torch.testing.assert_close(*([it, *torch.autograd.grad(it.pow(2).sum(), [nodes, edges])] for it in sums))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the wheels are Linux's")
@pytest.mark.parametrize(
    "release", [*(pytest.param(it, marks=pytest.mark.matrix) for it in ("0.4.3.post2", "0.6.1", "1.1.3")), "2.1.0"]
)
def test_messages_and_their_gradients(release, tmp_path):
    install = "uv", "pip", "install", "--python", sys.executable, "--python-version", "3.8", "--no-deps"
    run(*install, "--target", tmp_path, f"dgl=={release}")
    python(PROGRAM, PYTHONPATH=tmp_path, COMPATSHIM=1, COMPATSHIM_ERA="2020", DGLBACKEND="pytorch", HOME=tmp_path)
