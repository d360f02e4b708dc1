"""The crashes that compatshim began with, in the device's own 16-bit dtype."""

import pytest
import torch

import compatshim


@pytest.fixture
def half(device):
    assert compatshim.__version__  # Its import switches the patches on.
    return torch.bfloat16 if device == "cpu" else torch.float16


def test_autocast_is_left_by_hand(device, half):
    x, autocast = torch.ones(2, 2, device=device), torch.autocast(device, half)
    autocast.__enter__()
    inside = x @ x
    autocast.__exit__()
    assert (inside.dtype, (x @ x).dtype) == (half, torch.float32)


@pytest.mark.parametrize("training", [True, False])
@pytest.mark.parametrize("view", [lambda x: x.transpose(1, 2), lambda x: x[:, ::2], lambda x: x])
@pytest.mark.parametrize("wide_weights", [True, False])
def test_batch_norm_takes_mixed_dtypes_and_strides(device, half, training, view, wide_weights):
    torch.manual_seed(0)
    x = view(torch.randn(4, 12, 10).to(device, half if wide_weights else torch.float32)).requires_grad_()
    upstream, results = torch.randn(x.shape, device=device), []
    for dtype, batch in (torch.float32 if wide_weights else half, x), (torch.float64, x.double().contiguous()):
        norm = torch.nn.BatchNorm1d(x.size(1)).to(device, dtype).train(training)
        output = norm(batch)
        gradients = torch.autograd.grad((output * upstream).sum(), [x, norm.weight])
        results.append([it.double() for it in (output, norm.running_var, *gradients)])
    torch.testing.assert_close(*results, atol=5e-2, rtol=3e-2)


def test_apex_casts_a_graph(old):
    old("""
        import torch
        from apex import amp
        from torch_geometric.data import Data

        class Network(torch.nn.Linear):
            def forward(self, graph):
                assert graph.x.dtype == torch.float16
                return super().forward(graph.x[graph.edge_index[0]])

        nodes = torch.arange(3000)  # float16 cannot hold their numbers.
        graph = Data(x=(nodes % 2).float()[:, None], edge_index=torch.stack([nodes, nodes])).to("cuda")
        model = Network(1, 1, bias=False).cuda()
        model.weight.data.fill_(1)
        assert torch.equal(amp.initialize(model, opt_level="O2")(graph).flatten().cpu(), (nodes % 2).float())
    """)
