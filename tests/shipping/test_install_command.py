import signal
import subprocess
import sys
import textwrap

import pytest
import support

#: Format 1, as released. Every later release must recognise and remove exactly these bytes.
FORMAT_1 = b"""\
# >>> compatshim format 1 (%s) >>>
# Written by `compatshim install`; `compatshim uninstall` removes it.
try:
    __import__("compatshim")
except ModuleNotFoundError:
    pass
# <<< compatshim <<<
"""
PTH_FORMAT_1 = (
    b"# compatshim format 1. Written by `compatshim install`; `compatshim uninstall` removes it.\n"
    b"import sys; exec('try: import compatshim\\nexcept ModuleNotFoundError: pass', {})\n"
)
INSTALL, UNINSTALL = ("-m", "compatshim", "install"), ("-m", "compatshim", "uninstall")


@pytest.fixture
def venv(environment, dist, request):
    made = environment(*getattr(request, "param", ()))
    made.uv_pip("install", *dist.glob("*.whl"))
    made.sitecustomize = made.site / "sitecustomize.py"
    return made


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, FORMAT_1 % b"new file"),
        (b"", FORMAT_1 % b"appended"),
        (b"print('theirs')", b"print('theirs')\n" + FORMAT_1 % b"newline added"),
        (b"# coding: latin-1\r\nx = '\xe9'\r\n", b"# coding: latin-1\r\nx = '\xe9'\r\n" + FORMAT_1 % b"appended"),
        (b"\xef\xbb\xbfx = 1\n", b"\xef\xbb\xbfx = 1\n" + FORMAT_1 % b"appended"),
    ],
    ids=["none", "empty", "no newline", "latin-1 and CRLF", "BOM"],
)
def test_install_writes_format_1_once_and_uninstall_restores_every_byte(venv, before, after):
    if before is not None:
        venv.sitecustomize.write_bytes(before)
        venv.sitecustomize.chmod(0o640)
    files = venv.files()
    venv.run(*INSTALL)
    assert "Already" in venv.run(*INSTALL).stdout and venv.sitecustomize.read_bytes() == after
    assert venv.is_active()
    venv.run(*UNINSTALL)
    assert venv.files() == files and not venv.is_active()
    if before is not None:
        assert venv.sitecustomize.read_bytes() == before and venv.sitecustomize.stat().st_mode & 0o777 == 0o640


def test_lines_added_later_survive_uninstall_and_a_link_stays_a_link(venv, tmp_path):
    real = tmp_path / "shared.py"
    real.write_text("a = 1")
    venv.sitecustomize.symlink_to(real)
    venv.run(*INSTALL)
    real.write_bytes((real.read_bytes() + b"b = 2\n").replace(b"\n", b"\r\n"))
    venv.run(*UNINSTALL)
    assert venv.sitecustomize.is_symlink() and real.read_bytes() == b"a = 1\r\nb = 2\r\n"


@pytest.mark.parametrize("venv", [("/usr/bin/python3",)], indirect=True, ids=["Debian"])
def test_a_shadowed_sitecustomize_gets_a_pth_file_and_says_so(venv):
    files = venv.files()
    said = venv.run(*INSTALL).stdout
    assert "shadows" in said and ".pth" in said and venv.is_active()
    assert (venv.site / "compatshim_always.pth").read_bytes() == PTH_FORMAT_1
    venv.run(*UNINSTALL)
    assert venv.files() == files and not venv.is_active()


def test_a_sitecustomize_that_stops_early_is_left_as_it_was(venv):
    venv.sitecustomize.write_text("raise ImportError(name='sitecustomize')\n")
    assert ".pth" in venv.run(*INSTALL, COMPATSHIM=1).stdout and venv.is_active()
    assert venv.sitecustomize.read_text() == "raise ImportError(name='sitecustomize')\n"


def test_python_starts_silently_when_the_package_is_removed_first(venv):
    venv.run(*INSTALL)
    (venv.site / "compatshim_always.pth").write_bytes(PTH_FORMAT_1)
    venv.uv_pip("uninstall", "compatshim")
    assert not venv.is_active(COMPATSHIM=1)


@pytest.mark.parametrize(
    ("text", "cause"), [(FORMAT_1[:-21] % b"appended", "marker"), (FORMAT_1.replace(b" 1 ", b" 2 ") % b"x", "newer")]
)
def test_a_block_that_cannot_be_understood_is_not_touched(venv, text, cause):
    venv.sitecustomize.write_bytes(text)
    for command in INSTALL, UNINSTALL:
        done = venv.run(*command, check=False)
        assert done.returncode == 1 and cause in done.stderr and venv.sitecustomize.read_bytes() == text


def test_a_read_only_environment_gets_a_clear_error(venv):
    venv.site.chmod(0o555)
    # Root ignores permissions unless it gives that capability up.
    as_mortal = ["setpriv", "--bounding-set=-dac_override"] * (venv.site.owner() == "root")
    done = support.run(*as_mortal, venv.python, *INSTALL, check=False, PYTHONPATH="")
    venv.site.chmod(0o755)
    assert done.returncode == 1 and "cannot write" in done.stderr and "COMPATSHIM=1" in done.stderr
    assert "Traceback" not in done.stderr


def test_installs_at_once_leave_one_block(venv):
    venv.sitecustomize.write_text("a = 1\n")
    variables = support.environment(PYTHONPATH="")
    racers = [subprocess.Popen([venv.python, *INSTALL], cwd=venv.folder, env=variables) for _ in range(4)]
    assert [racer.wait(120) for racer in racers] == [0] * 4
    assert venv.sitecustomize.read_bytes() == b"a = 1\n" + FORMAT_1 % b"appended"


def test_an_install_killed_midway_damages_nothing(venv):
    venv.sitecustomize.write_text("a = 1\n")
    files = venv.files()
    program = textwrap.dedent("""
        import os, sys
        from compatshim.cli import main

        def die_before_the_swap(event, arguments):
            if event == "os.rename" and "draft" in str(arguments[0]):
                os.kill(os.getpid(), 9)

        sys.addaudithook(die_before_the_swap)
        main(["install"])
    """)
    assert venv.run("-c", program, check=False).returncode == -signal.SIGKILL
    assert venv.sitecustomize.read_text() == "a = 1\n" and not venv.is_active()
    venv.run(*UNINSTALL)
    assert venv.files() == files


def test_from_python_3_15_on_no_route_needs_an_import_line(venv):
    venv.sitecustomize.write_text("raise ImportError(name='sitecustomize')\n")
    files = venv.files()

    def is_active_without_those_lines(**variables):
        for pth in venv.site.glob("compatshim*.pth"):
            pth.unlink()  # It may be a link into uv's cache.
            pth.touch()
        return venv.is_active(**variables)

    assert is_active_without_those_lines(COMPATSHIM=1) == (sys.version_info >= (3, 15))
    venv.run(*INSTALL)
    assert is_active_without_those_lines() == (sys.version_info >= (3, 15))
    venv.run(*UNINSTALL)
    assert venv.files() == files
