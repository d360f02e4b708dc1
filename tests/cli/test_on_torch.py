"""The commands with the real catalogue, on torch 1.12 or on 2.16 with torchvision and PyG."""

import json
from importlib.metadata import version
from importlib.util import find_spec

import pytest
from support import needs

needs("torch")

NEW = int(version("torch").split(".")[0]) >= 2
#: A line, and what covers it on torch 1.12 and on 2.16: None if it works, "" if nothing does.
LINES = [
    ("import torch, numpy as np, torch.nn.functional as F", None, None),
    ("from torch._six import inf", None, "torch.six"),
    ("from torch.autograd.gradcheck import zero_gradients", "torch.moved_names", "torch.moved_names"),
    ("from torch.optim.lr_scheduler import StepLR", None, None),
    ("StepLR(optimizer, 3, verbose=True)", None, "torch.scheduler_verbose"),
    ("StepLR(optimizer, 3, 0.1, -1, True)", None, "torch.scheduler_verbose"),
    ("np.float(1)", None, "numpy.aliases"),
    ("torch.solve(b, a)", "torch.removed_linalg", "torch.removed_linalg"),
    ("torch.qr(a)", None, "torch.removed_linalg"),
    ("torch.fft(x, 2)", "torch.removed_fft", "torch.removed_fft"),
    ("torch.stft(x, 8)", None, "torch.stft_real_layout"),
    ("torch.amp.GradScaler('cpu')", "torch.amp_namespace", None),
    ("torch.load(file, weights_only=False)", "torch.load_keywords", None),
    ("torch.load(file, weights_only=True)", "", None),
    ("torch.nn.L2Loss()", "", ""),
    ("F.relu(x, in_place=True)", "", ""),
    ("class Mine(torch.utils.data.Sampler):", None, None),
    ("    def __init__(self, data): super().__init__(data)", None, "torch.sampler_data_source"),
    ("torch.utils.data.RandomSampler(data), torch.stft(x, 8, return_complex=True), torch.fft.fft(x)", None, None),
    ("torch.ops.mine.op(x), torch.npu.synchronize(), torch.utils.checkpoint.checkpoint(f, x)", None, None),
    ("torch.sum(x, axis=1), np.sum(x, axis=1), torch.no_grad(), F.batch_norm(x, m, v, eps=1)", None, None),
    ("from torch_geometric.data import Data", "", "torch.jit_names"),
    ("from torch_geometric.nn import GCNConv", None, None),
    ("from torch_scatter import scatter_add", "torch_scatter.missing", "torch_scatter.missing"),
]


def test_scan(workspace):
    if not version("torch").startswith(("1.12.", "2.16.")) or bool(find_spec("torch_geometric")) != NEW:
        pytest.skip("the lines are listed for torch 1.12 without PyG, and 2.16 with it")
    workspace.write("model.py", "\n".join(line for line, _, _ in LINES))
    findings = json.loads(workspace.compatshim("scan", "--json", ".", status=1).stdout)["findings"]
    expected = [(line, patches[NEW]) for line, *patches in LINES if patches[NEW] is not None]
    assert [(LINES[it["line"] - 1][0], it["patch"] or "") for it in findings] == expected


def test_doctor(workspace):
    done = workspace.compatshim("doctor", "torch.autocast_exit")
    assert done.stdout.split()[:4] == ["torch.autocast_exit", "fixed", "was", "TypeError:"]


def test_run_reports_only_what_was_used_and_hints(workspace):
    workspace.write(
        "train.py",
        f"""
        import torch
        torch.nn.BatchNorm1d(2)(torch.ones(3, 2))
        context = torch.autocast("cpu")
        context.__enter__()
        context.__exit__()
        def solve(a):
            return torch.solve(a, a)[0]
        if {NEW}:
            solve = torch.compile(solve, backend="eager", fullgraph=True)
        solve(torch.eye(2))
        torch.ones(1, dtype=torch.bfloat16).numpy()
        """,
    )
    traceback, hint, report = workspace.compatshim("run", "--report", "train.py", status=1).stderr.split("compatshim: ")
    assert traceback.endswith("BFloat16\n") and "tensor.float().numpy()" in hint
    uses = ["torch.autocast_exit", "train.py:5", "torch.removed_linalg", f"train.py:{10 if NEW else 7}"]
    assert report.split() == ["2", "patches", "were", "used", *uses]


def test_lines_that_changed_since_the_projects_own_era_are_listed(workspace):
    workspace.write("requirements.txt", "torch==1.4.0")
    workspace.write("train.py", "import torch\ntorch.full((2,), 1)")
    report = json.loads(workspace.compatshim("scan", "--json", ".").stdout)
    assert [(it["line"], it["status"], it["patch"]) for it in report["findings"]] == [
        (2, "changed", "torch.era.full_dtype")
    ]
    assert report["command"].endswith("run --era torch-1.4 train.py")
