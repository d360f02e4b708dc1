import os
import pty
import subprocess

import pytest
from support import environment

import compatshim
from compatshim.cli.dispatch import COMMANDS


def test_version(workspace):
    assert workspace.compatshim("--version").stdout == f"compatshim {compatshim.__version__}\n"


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)], ids=str)
def test_help_has_examples_and_fits_80_columns(workspace, command):
    text = workspace.compatshim(*command, "--help", COLUMNS=80).stdout
    assert f"examples:\n  compatshim {''.join(command)}" in text
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "usage: compatshim"),
        (["docter"], "the nearest is doctor"),
        (["status", "--jsn"], "unrecognized arguments: --jsn"),
        (["doctor", "torch.bach_norm"], "the nearest is torch.batch_norm"),
        (["doctor", "--timeout", "0"], "needs a positive number"),
        (["explain", "autocast_exit"], "the nearest is torch.autocast_exit"),
        (["explain"], "needs a patch id"),
        (["scan"], "required: PATH"),
        (["scan", "nowhere"], "no file or folder nowhere"),
        (["run"], "needs a script"),
        (["run", "--"], "needs a script"),
        (["run", "--reprot", "a.py"], "unrecognized arguments: --reprot"),
        (["run", "missing.py"], "no script missing.py"),
        (["run", "sh"], "compatshim run -- sh"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_wrong_usage_exits_2_and_names_the_cause(workspace, words, message):
    done = workspace.compatshim(*words, status=2, input="")
    assert message in " ".join(done.stderr.split()) and done.stdout == ""


@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)])
def test_colour_on_a_terminal(workspace, variables, coloured):
    screen, terminal = pty.openpty()
    variables = environment(**{"TERM": "xterm", "NO_COLOR": "", **variables})
    command = workspace.command("explain", "bfloat16_numpy")
    subprocess.run(command, stdout=terminal, env=variables, cwd=workspace.folder, check=True)
    text = os.read(screen, 10_000)
    os.close(screen)
    os.close(terminal)
    assert b"left alone" in text and (b"\x1b[" in text) == coloured


def test_a_closed_pipe_gives_no_traceback(workspace):
    reading, writing = os.pipe()
    os.close(reading)
    command = workspace.command("explain", "*")
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, env=environment(), cwd=workspace.folder)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")
