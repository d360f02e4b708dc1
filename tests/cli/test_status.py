import json
import platform
import sys

import pytest
from support import needs, python

SHAKY = """
from compatshim import Patch

def on(target, apply=lambda changes, module: None):
    return Patch(f"{target}.patch", fault="", fix="", apply=apply, reproducer=lambda: None)

PATCHES = [on("a_crasher"), on("a_raiser"), on("a_quitter"), on("absent"), on("chatty", lambda changes, module: 1 / 0)]
"""


def test_real_states_whatever_the_targets_do(widgets):
    needs("torch")
    widgets.plugin("shaky", SHAKY)
    widgets.module("a_crasher", "import ctypes; ctypes.string_at(0)")
    widgets.module("a_raiser", "raise OSError('no driver')")
    widgets.module("a_quitter", "raise SystemExit(3)")
    widgets.module("chatty", "print('hello')")
    done = widgets.compatshim("status", "--json", status=1, COMPATSHIM_DISABLE="widgets.area*", COMPATSHIM_STRICT=1)
    report = json.loads(done.stdout)
    states = {it["id"]: (it["state"], it["reason"]) for it in report["patches"]}
    assert states["widgets.one"] == ("applied", "widgets 2.0 has the fault")
    assert states["widgets.rare"][0] == states["widgets.area_unit"][0] == "disabled"
    assert states["chatty.patch"] == ("failed", "ZeroDivisionError: division by zero")
    assert states["absent.patch"] == ("waiting", "absent is not installed")
    assert states["a_raiser.patch"] == ("waiting", "a_raiser fails to import")
    assert states["torch.autocast_exit"][0] in ("applied", "skipped")
    errors = report["import_errors"]
    assert set(errors) == {"a_crasher", "a_raiser", "a_quitter"}
    assert "Segmentation fault" in errors["a_crasher"] and errors["a_raiser"] == "OSError: no driver"
    assert report["versions"]["widgets"] == "2.0" and report["versions"]["absent"] is None
    assert report["versions"]["python"] == platform.python_version()
    assert report["instruction_set"] in (None, "scalar", "neon", "avx2", "avx512")


@pytest.mark.matrix
def test_the_table_fits_80_columns(widgets):
    text = widgets.compatshim("status").stdout
    assert [line for line in text.splitlines() if len(line) > 80 and sys.executable not in line] == []
    rows = [line for line in text.splitlines() if line.startswith("  widgets.")]
    assert [row.split()[1] for row in rows] == ["applied", "applied", "disabled"]
    assert len({row.index(row.split()[1]) for row in rows}) == 1


def test_routes_are_judged_as_before_the_commands_own_import(workspace):
    show = "from compatshim.cli.routes import routes; print(*[it['route'] for it in routes() if it['on']])"
    assert python(show).stdout.split() == []
    assert python(show, COMPATSHIM=" Yes ").stdout.split() == ["environment"]
    assert python(show, COMPATSHIM="off").stdout.split() == []
    assert "launcher" in workspace.compatshim("run", "-c", show).stdout.split()
