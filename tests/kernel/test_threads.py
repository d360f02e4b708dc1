import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from kernel.exact import check, spaced, state, transposed
from support import python

from compatshim.functional import batch_norm
from compatshim.kernel.cpu import _native
from compatshim.kernel.cpu.memory import describe


def train_step(x, upstream):
    operands = [x.detach().requires_grad_(), torch.ones(x.size(1), requires_grad=True)]
    out = batch_norm(operands[0], None, None, operands[1], None, True)
    return [out, *torch.autograd.grad(out, operands, upstream)]


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_the_same_thread_count_gives_the_same_bits_from_any_caller(threads):
    torch.set_num_threads(threads)
    x, upstream = transposed(torch.float32, 7, 70, 500), torch.randn(7, 70, 500)
    check(x.requires_grad_(), *state(70), True, upstream)
    first = train_step(x, upstream)
    with ThreadPoolExecutor(3) as pool:
        for again in pool.map(lambda _: train_step(x.clone(), upstream), range(9)):
            assert all(map(torch.equal, again, first))


@pytest.mark.parametrize("threads", [1, 2])
def test_a_large_input_is_taken_a_few_channels_at_a_time(threads):
    torch.set_num_threads(threads)
    x = torch.randn(2, 29, 110, 100, dtype=torch.float64).transpose(2, 3) + torch.arange(29).view(-1, 1, 1)
    mean, var, weight, bias = (spaced(it, 2) for it in state(29))
    check(x.requires_grad_(), mean, var, weight.requires_grad_(), bias.requires_grad_(), True, torch.randn_like(x))


def test_the_gil_is_released():
    x, parameters, started, ticks = torch.randn(1, 8, 1).expand(64, 8, 8192), state(8), threading.Event(), []
    output = torch.empty(x.shape)
    arguments = [*map(describe, [x, *parameters, output]), None, True, 0.1, 1e-5]
    other = threading.Thread(target=lambda: started.wait() and ticks.append(1))
    interval = sys.getswitchinterval()
    other.start()
    sys.setswitchinterval(1000)  # Now the other thread runs only if this one lets go.
    try:
        started.set()
        for _ in range(500):
            if not ticks:
                _native.forward("scalar", 1, *arguments)
        assert ticks
    finally:
        sys.setswitchinterval(interval)
        other.join()


@pytest.mark.skipif(not os.path.isdir("/proc/self/task"), reason="counts threads in /proc")
def test_it_runs_on_torchs_own_threads_and_in_forked_workers():
    python(
        """
        import os, torch
        from compatshim.functional import batch_norm
        from compatshim.kernel.cpu import back_end

        def normalize(_=None):
            return batch_norm(x, None, None, training=True)

        torch.ones(1 << 20).add_(1)
        x = torch.randn(8, 500, 64).transpose(1, 2)
        pool = set(os.listdir("/proc/self/task"))
        want = normalize()
        assert back_end.SHARES_TORCH_THREADS and set(os.listdir("/proc/self/task")) == pool

        def on_two_threads(_):
            torch.set_num_threads(2)
            out = normalize()
            torch.set_num_threads(1)  # torch's own operators hang on more after a fork.
            return out

        for collate, tolerance in (normalize, 1e-6), (on_two_threads, 0):
            loader = torch.utils.data.DataLoader(
                range(2), num_workers=2, collate_fn=collate, multiprocessing_context="fork", timeout=60
            )
            assert [bool((out - want).abs().max() <= tolerance) for out in loader] == [True, True]
        """,
        # Not set_num_threads: after that and a parallel operator, stock torch 1.8 crashes in forked workers.
        OMP_NUM_THREADS=2,
        MKL_DYNAMIC="false",
    )


def test_a_forked_child_may_be_the_first_to_load_it():
    python(
        """
        import os, signal, torch

        x = torch.randn(8, 8192, 16).transpose(1, 2)
        want = x.contiguous()[0, :, 0].tolist()  # Starts the parent's OpenMP pool.
        if (child := os.fork()) == 0:
            signal.alarm(60)
            from compatshim.functional import batch_norm

            out = batch_norm(x, torch.zeros(16), torch.ones(16), eps=1e-30)
            os._exit(out[0, :, 0].tolist() != want)
        assert os.waitpid(child, 0)[1] == 0
        """,
        OMP_NUM_THREADS=2,
        MKL_DYNAMIC="false",
    )
