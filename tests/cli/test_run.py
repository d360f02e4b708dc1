import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import environment

import compatshim

#: Plugins are read when torch is imported; this stands in for that, and is far quicker.
HEADER = "# A plugin needs no torch.\n"
with_and_without_report = pytest.mark.parametrize("report", [[], ["--report"]], ids=["plain", "report"])


@with_and_without_report
@pytest.mark.parametrize(
    "start", [["show.py"], ["-m", "show"], ["--", sys.executable, "show.py"]], ids=lambda it: it[0]
)
def test_arguments_streams_and_status_pass_through(workspace, report, start):
    workspace.write(
        "show.py",
        """
        import json, sys
        print(json.dumps([sys.argv[1:], sys.stdin.read(), __name__, "compatshim" in sys.modules]))
        print("to stderr", file=sys.stderr)
        sys.exit(7)
        """,
    )
    arguments = ["--report", "--", "-h", "", "two words", "$HOME;*", "--"]
    done = workspace.compatshim("run", *report, *start, *arguments, status=7, input="typed")
    assert json.loads(done.stdout) == [arguments, "typed", "__main__", True]
    assert done.stderr == "to stderr\n" + "compatshim: no patch was used\n" * len(report)


@with_and_without_report
def test_a_signal_to_the_group_arrives_once(workspace, report):
    workspace.write(
        "wait.py",
        """
        import os, signal, sys, time
        seen = []
        signal.signal(signal.SIGTERM, lambda *_: seen.append(1))
        print(os.getpid(), flush=True)
        while not seen:
            time.sleep(0.01)
        time.sleep(0.2)
        sys.exit(40 + len(seen))
        """,
    )
    command = workspace.command("run", *report, "wait.py")
    options = {"stdout": subprocess.PIPE, "env": environment(), "start_new_session": True}
    with subprocess.Popen(command, cwd=workspace.folder, **options) as program:
        assert int(program.stdout.readline()) == program.pid
        os.killpg(program.pid, signal.SIGTERM)
    assert program.returncode == 41


def test_a_command_dies_of_a_closed_pipe_as_it_would(workspace):
    assert workspace.compatshim("run", "--", "sh", "-c", "kill -PIPE $$", status=-signal.SIGPIPE).stderr == ""


def test_a_command_that_cannot_start(workspace):
    workspace.write("data.txt", "")
    assert "cannot run nothing" in workspace.compatshim("run", "--report", "--", "nothing", status=127).stderr
    assert "Permission denied" in workspace.compatshim("run", "--", "./data.txt", status=126).stderr


def test_off_beats_the_launcher(workspace):
    done = workspace.compatshim("run", "-c", "import sys; print('compatshim' in sys.modules)", COMPATSHIM=0)
    assert done.stdout == "False\n"


def test_the_report_names_first_uses_in_every_process(widgets, tmp_path):
    widgets.write(
        "main.py",
        HEADER
        + "import os, widgets\nwidgets.area(1, 2)\nwidgets.one\nwidgets.one\n"
        + "if not os.fork():\n    widgets.area(1, 2, unit='m'); os._exit(0)\nos.wait()\nos.chdir('/')\n",
    )
    (tmp_path / "temporary").mkdir()
    assert widgets.compatshim("run", "--report", "main.py", TMPDIR=tmp_path / "temporary").stderr.splitlines() == [
        "compatshim: 2 patches were used",
        "  widgets.one        main.py:4",
        "  widgets.area_unit  main.py:7",
    ]
    assert os.listdir(tmp_path / "temporary") == []


@pytest.mark.parametrize("start", [["main.py"], ["--", "sh", "-c", '"$0" main.py; kill -9 $$', sys.executable]])
def test_the_report_survives_a_kill(widgets, start):
    widgets.write("main.py", HEADER + "import os, widgets\nwidgets.one\nos.kill(os.getpid(), 9)")
    done = widgets.compatshim("run", "--report", *start, status=-9)
    assert done.stderr.endswith("compatshim: 1 patch was used\n  widgets.one  main.py:3\n")


@pytest.mark.parametrize(
    ("code", "hint"),
    [
        ("import widgets; widgets.rare", "COMPATSHIM_ENABLE=widgets.rare"),
        ("raise ImportError('Please install apex')", "apex.missing"),
        ("1 / 0", None),
    ],
)
def test_one_hint_follows_the_untouched_traceback(widgets, code, hint):
    widgets.write("main.py", code)
    stock = widgets.start(sys.executable, "main.py", COMPATSHIM=1).stderr
    errors = widgets.compatshim("run", "main.py", status=1).stderr
    assert errors.startswith(stock)
    added = errors[len(stock) :]
    assert (added.count("compatshim: hint:") == 1 and hint in added) if hint else added == ""


def test_it_works_where_the_package_has_no_pth_file(workspace, tmp_path):
    workspace.start(sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare", check=True)
    (workspace.packages / "compatshim").symlink_to(Path(compatshim.__file__).parent)
    workspace.module("sitecustomize", "mine = True")
    code = "import sys, sitecustomize; print('compatshim' in sys.modules, sitecustomize.mine)"
    done = workspace.start(tmp_path / "bare/bin/python", "-m", "compatshim", "run", "--report", "-c", code)
    assert (done.stdout, done.stderr) == ("True True\n", "compatshim: no patch was used\n")
