"""The stand-in for apex, in programs that name CUDA. tests/missing compares it with a recording of the real one."""

import copy

import pytest
import torch

from compatshim.standins.apex import _first_adam, _optimizers


@pytest.mark.parametrize("level", ["O1", "O2"])
def test_mixed_precision_follows_float32_and_an_overflow_skips_its_step(old, level):
    old(f"""
        import copy, torch
        from apex import amp
        from torch import nn

        torch.manual_seed(0)
        plain = nn.Sequential(nn.Linear(4, 8), nn.BatchNorm1d(8), nn.Linear(8, 1)).cuda()
        model, x = copy.deepcopy(plain), torch.randn(16, 4).cuda()
        optimizers = [torch.optim.SGD(it.parameters(), 0.1, momentum=0.9) for it in (plain, model)]

        def loss_of(network, batch):
            return nn.functional.binary_cross_entropy(network(batch).float().sigmoid(), (x[:, :1] > 0).float())

        for _ in range(4):
            optimizers[0].zero_grad()
            loss_of(plain, x).backward()
            optimizers[0].step()
        expected = loss_of(plain, x).item()

        model, optimizer = amp.initialize(model, optimizers[1], opt_level="{level}", max_loss_scale=1024.0)
        dtypes = []
        model[0].register_forward_hook(lambda layer, inputs, output: dtypes.append(output.dtype))
        for factor in 1, 1, float("inf"), 1, 1:
            before = model[0].weight.clone()
            optimizer.zero_grad()
            with amp.scale_loss(loss_of(model, x.half()) * factor, optimizer) as scaled:
                scaled.backward()
            optimizer.step()
            assert torch.equal(model[0].weight, before) == (factor != 1)
        assert amp.state_dict() == {{"loss_scaler0": {{"loss_scale": 512.0, "unskipped": 2}}}}
        assert set(dtypes) == {{torch.float16 if x.is_cuda or "{level}" == "O2" else torch.float32}}
        assert abs(loss_of(model, x).item() - expected) < 5e-3
        assert amp.float_function(lambda it: it.dtype)(x.half()) == (
            torch.float32 if x.is_cuda and "{level}" == "O1" else torch.float16
        )
    """)


def test_two_ranks_average_their_gradients_and_share_their_statistics(old):
    old(
        """
        import copy, os, torch
        from apex.parallel import DistributedDataParallel, convert_syncbn_model
        from torch import nn

        def rank(number, meeting):
            torch.distributed.init_process_group("gloo", init_method=meeting, rank=number, world_size=2)
            torch.manual_seed(0)
            x, whole = torch.randn(8, 3).cuda(), nn.Sequential(nn.Linear(3, 3), nn.BatchNorm1d(3)).cuda()
            part = convert_syncbn_model(copy.deepcopy(whole))
            part[0].weight.data += number
            part = DistributedDataParallel(part, delay_allreduce=True)
            whole(x).pow(3).mean().backward()
            part(x.chunk(2)[number]).pow(3).mean().backward()
            for one, other in zip(whole.parameters(), part.parameters()):
                assert torch.allclose(one.grad, other.grad, atol=1e-5)
            assert torch.allclose(whole[1].running_var, part.module[1].running_var)

        if __name__ == "__main__":
            meeting = "file://" + os.path.abspath("meeting")
            torch.multiprocessing.start_processes(rank, [meeting], 2, start_method="fork")
        """,
        GLOO_SOCKET_IFNAME="lo",
    )


def trained(device, make, steps=4):
    torch.manual_seed(0)
    model, x = torch.nn.Linear(3, 2).to(device), torch.randn(5, 3).to(device)
    optimizer = make(model.parameters())
    for _ in range(steps):
        optimizer.zero_grad()
        model(x).pow(2).sum().backward()
        optimizer.step()
        optimizer.load_state_dict(copy.deepcopy(optimizer.state_dict()))
    return list(model.parameters())


@pytest.mark.parametrize(
    ("fused", "only_fused", "stock", "options"),
    [
        (_optimizers.FusedAdam, {}, torch.optim.AdamW, {"weight_decay": 0.5}),
        (_optimizers.FusedAdam, {"adam_w_mode": False}, torch.optim.Adam, {"weight_decay": 0.5}),
        (_first_adam.FusedAdam, {}, torch.optim.Adam, {"eps": 0.0}),
        (_optimizers.FusedLAMB, {"max_grad_norm": 1e9}, torch.optim.AdamW, {"weight_decay": 0.0, "eps": 1e-6}),
        (_optimizers.FusedSGD, {}, torch.optim.SGD, {"momentum": 0.9, "nesterov": True, "weight_decay": 0.5}),
        (_optimizers.FusedSGD, {}, torch.optim.SGD, {"momentum": 0.9, "dampening": 0.5}),
    ],
)
def test_a_fused_optimizer_is_torchs_where_their_formulas_meet(device, fused, only_fused, stock, options):
    ours = trained(device, lambda it: fused(it, lr=0.05, **options, **only_fused))
    torch.testing.assert_close(ours, trained(device, lambda it: stock(it, lr=0.05, **options)))


def test_lamb_moves_each_tensor_by_a_share_of_its_norm(device):
    before, after = (trained(device, lambda it: _optimizers.FusedLAMB(it, lr=0.05), steps) for steps in (0, 1))
    for start, end in zip(before, after):
        torch.testing.assert_close((end - start).norm(), 0.05 * start.norm())


def test_the_first_fp16_optimizer_clips_and_skips(device):
    weight = torch.nn.Parameter(torch.tensor([1.0, 2.0], device=device).half())
    adam = _first_adam.FusedAdam([weight], lr=0.1, bias_correction=False, max_grad_norm=1.0)
    optimizer = _first_adam.FP16_Optimizer(adam, dynamic_loss_scale=True)
    for _ in range(4):  # A gradient of 4 fits into float16 only below a scale of 2**14.
        assert weight.tolist() == [1, 2]
        optimizer.zero_grad()
        optimizer.backward((weight * weight.new_tensor([3, 4])).sum())
        optimizer.step()
    (state,) = optimizer.state.values()
    assert optimizer.cur_scale == 2**13 and state["exp_avg"].tolist() == pytest.approx([0.06, 0.08], rel=1e-4)
    assert weight.tolist() == pytest.approx([1 - 0.1 * 10**0.5, 2 - 0.1 * 10**0.5], abs=1e-3)
