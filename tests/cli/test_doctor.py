import json
import os
import signal
import subprocess
import time

import pytest
from support import environment

TROUBLE = """
import ctypes, os, pathlib, sys, time
from compatshim import Patch, Unavailable

def trouble(name, reproducer, apply=lambda changes, module: None, **options):
    def reproduce():
        import widgets
        reproducer()
    options.setdefault("target", "widgets")
    return Patch(f"trouble.{name}", fault="", fix="", apply=apply, reproducer=reproduce, **options)

def is_mended():
    return hasattr(sys.modules["widgets"], "mended")

def mend(changes, widgets):
    changes.supply(widgets, "mended", True)

def no_display():
    raise Unavailable("needs a display")

def hang():
    pathlib.Path(os.environ["PIDS"], str(os.getpid())).touch()
    time.sleep(600)

PATCHES = [
    trouble("crash_mended", lambda: is_mended() or ctypes.string_at(0), mend),
    trouble("crash", lambda: ctypes.string_at(0)),
    trouble("hang", hang),
    trouble("leaves_early", lambda: os._exit(0)),
    trouble("cannot_apply", lambda: sys.modules["widgets"].two, lambda changes, module: 1 / 0),
    trouble("harmless", lambda: print("noise")),
    trouble("old_release", lambda: None, releases="<2"),
    trouble("no_display", no_display),
    trouble("no_package", lambda: __import__("not_a_package")),
    trouble("no_library", lambda: ctypes.CDLL("libnotthere.so")),
    trouble("no_target", lambda: None, target="not_a_package"),
]
"""


def verdicts(done):
    return {it["id"].partition(".")[2]: (it["verdict"], it["reason"]) for it in json.loads(done.stdout)["patches"]}


def test_every_verdict(widgets, tmp_path):
    widgets.plugin("trouble", TROUBLE)
    found = verdicts(widgets.compatshim("doctor", "--json", "--timeout", 3, "trouble.*", status=1, PIDS=tmp_path))
    expected = {
        "crash_mended": ("fixed", "Segmentation fault"),
        "crash": ("broken", "Segmentation fault"),
        "hang": ("broken", "timed out after 3 s"),
        "leaves_early": ("broken", "exited before it had finished"),
        "cannot_apply": ("broken", "ZeroDivisionError"),
        "harmless": ("unaffected", "passes without the shim"),
        "old_release": ("unaffected", "widgets 2.0 is not <2"),
        "no_display": ("unavailable", "needs a display"),
        "no_package": ("unavailable", "not_a_package"),
        "no_library": ("unavailable", "libnotthere.so"),
        "no_target": ("unavailable", "not_a_package is not installed"),
    }
    assert {id: verdict for id, (verdict, _) in found.items()} == {id: it[0] for id, it in expected.items()}
    assert [id for id, (_, reason) in found.items() if expected[id][1] not in reason] == []


def test_the_stock_run_is_stock_however_the_shim_is_on(widgets):
    found = verdicts(widgets.compatshim("doctor", "--json", "widgets", COMPATSHIM=1, PYTHONOPTIMIZE=1))
    assert [verdict for verdict, _ in found.values()] == ["fixed"] * 3
    assert found["rare"][1].startswith("opt-in")


def test_a_patch_that_the_user_disabled_leaves_its_fault_broken(widgets):
    text = widgets.compatshim("doctor", "widgets.one", status=1, COMPATSHIM_DISABLE="widgets.one").stdout
    assert text.startswith("widgets.one  broken") and "COMPATSHIM_DISABLE" in text
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_verdicts_come_one_by_one_and_an_interruption_leaves_no_process(widgets, tmp_path, interruption):
    widgets.plugin("trouble", TROUBLE)
    pids = tmp_path / "pids"
    pids.mkdir()
    with subprocess.Popen(
        widgets.command("doctor", "trouble.crash_mended", "trouble.hang"),
        env=environment(PYTHONPATH=widgets.packages, PIDS=pids),
        cwd=widgets.folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job inherits it ignored.
    ) as doctor:
        assert doctor.stdout.readline().split()[:2] == ["trouble.crash_mended", "fixed"]
        while not os.listdir(pids) and doctor.poll() is None:
            time.sleep(0.05)
        doctor.send_signal(interruption)
        assert (doctor.wait(30), doctor.stderr.read()) == (128 + interruption, "")
    for pid in os.listdir(pids):
        with pytest.raises(ProcessLookupError):
            os.kill(int(pid), 0)
