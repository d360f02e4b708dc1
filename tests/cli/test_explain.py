import io
import re
import sys

import pytest
from support import ROOT

from compatshim.cli import reference
from compatshim.diagnose import logs, symptoms
from compatshim.engine import catalogue


def test_an_id(widgets):
    text = widgets.compatshim("explain", "widgets.rare").stdout
    for part in "rare is gone.", "widgets >=2", "Gives it back.", "Write 1.", "https://example.com/widgets":
        assert part in text
    assert text.startswith("widgets.rare (opt-in)") and "COMPATSHIM_ENABLE=widgets.rare" in text


def test_a_message_quoted_or_not(widgets):
    message = "AttributeError: module 'widgets' has no attribute 'one'"
    for words in [message], message.split():
        assert widgets.compatshim("explain", *words).stdout.startswith("widgets.one (on by default)")


def test_a_real_traceback_on_standard_input(widgets):
    crash = widgets.start(sys.executable, "-c", "import widgets; widgets.one").stderr
    log = "step 1\n" * 30_000 + crash.replace("'one'", "\x1b[31m'one'\x1b[0m") + "exiting\n" * 30_000
    assert widgets.compatshim("explain", input=log).stdout.startswith("widgets.one ")


def test_a_name_from_the_code(workspace):
    assert workspace.compatshim("explain", "torch.symeig").stdout.startswith("torch.removed_linalg ")


def test_an_unknown_error_exits_1(workspace):
    assert "no fault" in workspace.compatshim("explain", "ZeroDivisionError: division by zero", status=1).stdout


def test_everything_fits_80_columns_but_for_links(workspace):
    text = workspace.compatshim("explain", "*").stdout
    assert "\x1b" not in text and "compiled_extension (left alone on purpose)" in text
    assert [
        line for line in text.splitlines() if len(line) > 80 and not re.search("https://| install | -m ", line)
    ] == []


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("ModuleNotFoundError: No module named 'cv2'", ["not_installed"]),
        ("RuntimeError: operator torchvision::nms does not exist", ["torchvision_mismatch"]),
        ("OSError: /lib/libtorchaudio.so: undefined symbol: _ZN2at4_ops10zeros_like", ["torchaudio_mismatch"]),
        ("RuntimeError: CUDA error: no kernel image is available for execution on the device", ["gpu_too_new"]),
        ("AssertionError: Torch not compiled with CUDA enabled", ["torch.cuda_redirect"]),
        ("NotImplementedError: Support for `validation_epoch_end` has been removed in v2.0.0.", ["lightning_1"]),
        ("    s, r, done, _ = env.step(a)\nValueError: too many values to unpack (expected 4)", ["gym_api"]),
        ("TypeError: Got unsupported ScalarType BFloat16", ["bfloat16_numpy"]),
        ("ModuleNotFoundError: No module named 'apex'", ["apex.missing"]),
        ("ERROR: No matching distribution found for torch==1.1.0", ["does_not_install"]),
        ("  AttributeError: no get_config\n  [end of output]\nerror: metadata-generation-failed", ["does_not_install"]),
        ("RuntimeError: The NVIDIA driver on your system is too old (found version 12020).", ["driver_too_old"]),
        ("RuntimeError: nvrtc: error: invalid value for --gpu-architecture (-arch)", ["gpu_too_new"]),
        ("KeyError: 'LOCAL_RANK'", ["needs_a_launcher"]),
        ("AssertionError: MMCV==2.2.0 is used but incompatible. Please install mmcv>=1.3", ["version_assertion"]),
        ("RuntimeError: this package requires torch<2.0", ["version_assertion"]),
        ("    assert torch.__version__.startswith('1.')\nAssertionError", ["version_assertion"]),
        ("OSError: _scatter_cpu.so: undefined symbol: _ZN3c106detail14torchCheckFailEPKc", ["compiled_extension"]),
        ("ImportError: cannot import name 'never_was' from 'torchvision.models.vgg'", ["unknown_name"]),
        ("AttributeError: module 'mine' has no attribute 'never_was'", []),
        ("Segmentation fault (core dumped)", ["triton.llvm_clash"]),
        ('Fatal Python error: Segmentation fault\n  File "cv.py", line 1 in resize', []),
        ("ModuleNotFoundError: No module named 'apexcharts'", []),
        ("RuntimeError: element 0 of tensors does not require grad and does not have a grad_fn", []),
        ("RuntimeError: Can't call numpy() on Tensor that requires grad. Use tensor.detach().numpy() instead.", []),
    ],
)
def test_messages_and_their_faults(message, expected):
    assert [fault.id for fault in symptoms.faults_in(message)] == expected


@pytest.mark.parametrize(
    ("message", "name"),
    [
        ("AttributeError: Module 'scipy' has no attribute 'shape'", "scipy.shape"),
        ("AttributeError: 'csr_matrix' object has no attribute 'A'", "spmatrix.A"),
        ("AttributeError: No skimage.color attribute rgb2grey", "skimage.color.rgb2grey"),
        ("    confusion_matrix(a, b, c)\nTypeError: too many positional arguments", "confusion_matrix"),
        ("    binary_blobs(seed=0)\nTypeError: got an unexpected keyword argument 'seed'", "binary_blobs(seed)"),
    ],
)
def test_messages_that_hide_their_row(message, name):
    assert symptoms.judge(message)[1][0].row.name.endswith(name)


def test_a_removed_name_gets_its_row_and_a_line_to_paste(workspace):
    row = next(it for it in catalogue.removed_table("timm") if it.subject.isidentifier())
    text = workspace.compatshim(
        "explain", f"ImportError: cannot import name '{row.subject}' from '{row.module}'"
    ).stdout
    assert text.startswith(row.name) and re.search(r" install .*timm==[\d.]+$", text)


def test_every_behaviour_is_explained_as_one_of_an_era(workspace):
    headings = re.findall(r"^(\S+) \((.*)\)$", workspace.compatshim("explain", "*.era.*").stdout, re.MULTILINE)
    assert dict(headings) == {it.id: "under an era" for it in catalogue.era_patches()}


def traceback(message):
    return f'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n    work()\n{message}\n'


KNOWN, UNKNOWN = traceback("TypeError: Got unsupported ScalarType BFloat16"), traceback("KeyError: 'lr'")


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        ("a.py:1: UserWarning: sm_90 is not compatible with the current PyTorch\n" + UNKNOWN, []),
        (KNOWN + "carrying on\n" * 5 + UNKNOWN, []),
        (UNKNOWN + KNOWN + "Exception ignored in: <function __del__>\n" + UNKNOWN, ["bfloat16_numpy"]),
        (KNOWN + "\nThe above exception was the direct cause of the following:\n\n" + UNKNOWN, ["bfloat16_numpy"]),
        (KNOWN + traceback("errors.ChildFailedError: ") + "srun: error: task 0 failed", ["bfloat16_numpy"]),
        (("[rank0]: " + KNOWN).replace("\n", "\r\n[rank0]: ") + "test error 0.3\n" * 200_000, ["bfloat16_numpy"]),
    ],
    ids=["warning", "caught", "destructor", "cause", "launcher", "long"],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_final_error_is_judged(log, expected, encoding):
    kept = logs.read_around_last_error(io.BufferedReader(io.BytesIO(log.encode(encoding))))
    assert [fault.id for fault in symptoms.faults_in(kept)] == expected


def test_the_patch_reference_is_current():
    written = (ROOT / "docs/patches.md").read_text(encoding="utf-8")
    assert written == reference.render(), "run: python -m compatshim.cli.reference docs/patches.md"
