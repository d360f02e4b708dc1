"""The patches, and the selection of them, reach the processes that real deployments start."""

import sys
import textwrap

import pytest
from support import needs, python, run

needs("torch")

# The programs below never import compatshim themselves, unless they say so.
MENDED = """
    import torch

    def mended(_=None):
        out = torch.nn.BatchNorm1d(1).half()(torch.tensor([[1.0], [3.0]]))
        return out.round().flatten().tolist() == [-1, 1]
"""


def write(folder, name, *parts):
    (folder / name).write_text("".join(map(textwrap.dedent, parts)))
    return folder / name


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_data_loader_workers(method, tmp_path):
    program = f"""
        def report(_):
            return mended(), callable(torch.fft)

        if __name__ == "__main__":
            import compatshim
            compatshim.disable("torch.removed_fft")
            from torch.utils.data import DataLoader
            loader = DataLoader([0], collate_fn=report, num_workers=1, multiprocessing_context={method!r})
            print(mended(), list(loader))
    """
    assert run(sys.executable, write(tmp_path, "train.py", MENDED, program)).stdout == "True [(True, False)]\n"


def test_a_subprocess(tmp_path):
    child = write(tmp_path, "child.py", MENDED, "print(mended())")
    assert (
        python(f"import compatshim, subprocess, sys; subprocess.run([sys.executable, {str(child)!r}])").stdout
        == "True\n"
    )


def test_a_jupyter_kernel(tmp_path):
    needs("ipykernel")
    program = f"""
        from jupyter_client.manager import run_kernel

        with run_kernel() as kernel:
            reply = kernel.execute_interactive({textwrap.dedent(MENDED) + "print(mended())"!r}, timeout=120)
        assert reply["content"]["status"] == "ok"
    """
    assert python(program, COMPATSHIM=1, JUPYTER_DATA_DIR=tmp_path, IPYTHONDIR=tmp_path).stdout == "True\n"


def test_pytest_xdist_workers(tmp_path):
    write(tmp_path, "conftest.py", "import compatshim")
    write(tmp_path, "test_it.py", MENDED, "def test_it(worker_id): assert mended() and worker_id != 'master'")
    assert "2 passed" in run(sys.executable, "-m", "pytest", "-n", 2, "--dist", "each", cwd=tmp_path).stdout


def test_two_torchrun_ranks_train_with_ddp(tmp_path):
    program = """
        torch.distributed.init_process_group("gloo")
        torch.manual_seed(torch.distributed.get_rank())
        model = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.BatchNorm1d(2).double())
        parallel = torch.nn.parallel.DistributedDataParallel(model)
        optimizer = torch.optim.SGD(parallel.parameters(), lr=0.25)
        for _ in range(20):
            optimizer.zero_grad()
            (parallel(torch.randn(8, 2)) - 3).square().mean().backward()
            optimizer.step()
        weights = [None, None]
        torch.distributed.all_gather_object(weights, model[0].weight.tolist())
        assert weights[0] == weights[1] and (model[1].bias - 3).abs().max() < 0.05
        open(f"rank{torch.distributed.get_rank()}", "w").close()
        torch.distributed.barrier()
        torch.distributed.destroy_process_group()
        import os; os._exit(0)  # A gloo thread can abort Python's shutdown: pytorch/pytorch#190489.
    """
    rendezvous = "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"
    torchrun = sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", *rendezvous
    run(*torchrun, write(tmp_path, "train.py", MENDED, program), cwd=tmp_path, COMPATSHIM=1, GLOO_SOCKET_IFNAME="lo")
    assert sorted(file.name for file in tmp_path.glob("rank*")) == ["rank0", "rank1"]


def test_real_targets_imported_from_many_threads_and_toggled_under_load(tmp_path):
    program = """
        import compatshim, importlib
        from concurrent.futures import ThreadPoolExecutor

        def call():
            import torch
            x = torch.arange(4.0).reshape(2, 2)
            norm = torch.nn.BatchNorm1d(2, affine=False, track_running_stats=False)
            return {round((1 - norm(x)).sum().item(), 3) for _ in range(3000)}

        def toggle():
            for _ in range(20):
                compatshim.disable("torch.*")
                compatshim.enable("torch.b*_norm", "torch.one_minus_mask")

        with ThreadPoolExecutor(8) as pool:
            assert all(pool.map(lambda _: importlib.import_module("torch").rfft, range(8)))
            assert [it.result() for it in [pool.submit(job) for job in (call, toggle, call)]] == [{4.0}, None, {4.0}]
        import torch
        importlib.reload(torch.nn.init), importlib.reload(torch.optim.lr_scheduler)
    """
    script = write(tmp_path, "threads.py", program, MENDED, "assert mended()")
    run(sys.executable, "-W", "error", script, COMPATSHIM_STRICT=1, timeout=120)


def test_a_future_torch_without_a_patched_attribute_costs_one_warning():
    done = python("""
        import torch
        del torch.masked_select
        import compatshim
        assert {it.id for it in compatshim.status() if it.state == "failed"} == {"torch.byte_masks"}
        assert torch.masked_fill is torch._C._VariableFunctions.masked_fill
    """)
    assert done.stderr.count("CompatShimWarning") == 1
