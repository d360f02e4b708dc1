import sys

import pytest
from support import ROOT

from compatshim.cli import reference, symptoms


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
    assert [line for line in text.splitlines() if len(line) > 80 and not line.strip().startswith("https://")] == []


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("ModuleNotFoundError: No module named 'pkg_resources'", ["pkg_resources"]),
        ("TypeError: Got unsupported ScalarType BFloat16", ["bfloat16_numpy"]),
        ("ModuleNotFoundError: No module named 'apex'", ["apex_amp"]),
        ("ImportError: cannot import name 'amp' from 'apex' (unknown location)", ["apex_amp"]),
        ("AssertionError: MMCV==2.2.0 is used but incompatible. Please install mmcv>=1.3", ["version_assertion"]),
        ("RuntimeError: this package requires torch<2.0", ["version_assertion"]),
        ("    assert torch.__version__.startswith('1.')\nAssertionError", ["version_assertion"]),
        ("OSError: _scatter_cpu.so: undefined symbol: _ZN3c106detail14torchCheckFailEPKc", ["compiled_extension"]),
        ("Segmentation fault (core dumped)", ["triton.llvm_clash"]),
        ('Fatal Python error: Segmentation fault\n  File "cv.py", line 1 in resize', []),
        ("ModuleNotFoundError: No module named 'apexcharts'", []),
        ("RuntimeError: element 0 of tensors does not require grad and does not have a grad_fn", []),
        ("RuntimeError: Can't call numpy() on Tensor that requires grad. Use tensor.detach().numpy() instead.", []),
    ],
)
def test_messages_and_their_faults(message, expected):
    assert [fault.id for fault in symptoms.faults_in(message)] == expected


def test_the_patch_reference_is_current():
    written = (ROOT / "docs/patches.md").read_text(encoding="utf-8")
    assert written == reference.render(), "run: python -m compatshim.cli.reference docs/patches.md"
