"""Rewritten code looks and runs like the original, and its bytecode stays in its era."""

import sys

import pytest

TODAY = {"COMPATSHIM": "0"}


def test_no_bytecode_crosses_between_eras(project):
    source = project.write("model.py", "print(is_old())").read_bytes()
    project.write("train.py", "import model, py_compile\npy_compile.compile('model.py')")
    for _ in range(2):
        assert project.says("train.py") == ["True"]
        assert project.says("train.py", COMPATSHIM_ERA="2025") == ["False"]
        assert project.says("train.py", **TODAY) == ["False"]
    assert len(list(project.folder.glob("__pycache__/model.*.pyc"))) == 3
    assert (project.folder / "model.py").read_bytes() == source


def test_the_cache_is_used_and_survives_a_move_an_edit_and_damage(project):
    project.write("model.py", "print(is_old.__code__.co_filename)")
    command = "-c", "import sys, model; print('compatshim.era.rewrite' in sys.modules)"
    assert project.says(*command)[1] == "True"
    project.folder = project.folder.rename(project.folder.with_name("moved"))
    assert project.says(*command) == [str(project.folder / "model.py"), "False"]
    (cache,) = project.folder.glob("__pycache__/*era*")
    cache.write_bytes(cache.read_bytes()[:-20])
    assert project.says(*command)[1] == "True"
    project.write("model.py", "print('edited')")
    assert project.says(*command) == ["edited", "True"]


@pytest.mark.parametrize("ending", ["", "sys.exit(3)", "fail(0)", "raise KeyboardInterrupt", "def broken(:"])
def test_the_main_script_cannot_tell_the_difference(project, ending):
    project.write(
        "tools/train.py",
        f'''
        """Its docstring."""
        import inspect, sys
        def fail(count):
            return (1
                    / count)
        print(__name__, __file__, __spec__, __package__, globals().get("__cached__", 0), __doc__)
        print(type(__loader__), sys.argv, sys.path[:2])
        print([it for it in globals() if it != "__era__"], inspect.getsource(fail), sys.path_hooks[2:])
        {ending}
        ''',
    )
    old, today = (project.python("tools/train.py", "-x", check=False, **it) for it in ({}, TODAY))
    assert (old.returncode, old.stdout) == (today.returncode, today.stdout)
    if sys.version_info >= (3, 11):  # Earlier ones show one frame of ours above the script's.
        assert without_marks(old.stderr) == without_marks(today.stderr)


def without_marks(traceback):
    return [line for line in traceback.splitlines() if line.strip(" ^~")]


def test_the_main_script_is_cached_too_whatever_its_name(project):
    for name in "train.py", "train", "train.old":
        project.write(name, f"import sys\nprint({name!r}, is_old(), 'compatshim.era.rewrite' in sys.modules)")
        assert [project.says(name) for _ in range(2)] == [[name, "True", "True"], [name, "True", "False"]]


def test_warnings_land_on_the_original_lines(project):
    project.write(
        "train.py",
        """
        import numpy as np
        zeros = np.zeros(1)
        zeros / zeros
        np.divide(1, zeros)
        np.float32(1) / 0
        """,
    )
    warnings = project.python("-Walways", "train.py").stderr
    assert [f"train.py:{line}: RuntimeWarning" in warnings for line in (3, 4, 5)] == [True] * 3


def test_a_debugger_and_a_profiler_run_old_code(project):
    project.write("train.py", "answer = is_old()\nprint('answer', answer)")
    session = project.python("-m", "pdb", "train.py", input="break 5\ncontinue\np answer\nquit\n").stdout
    assert "-> print('answer', answer)\n(Pdb) True" in session
    assert "answer True" in project.python("-m", "cProfile", "train.py").stdout


def test_coverage_sees_the_original_lines(project):
    pytest.importorskip("coverage")
    body = (
        "total = [0, 0]\nfor i in range(2):\n    total[i] += (total[0]\n        / 2)\nif not is_old():\n    print(1)\n"
    )
    project.write("train.py", body)
    project.python("-m", "coverage", "run", "train.py")
    report = project.python("-m", "coverage", "report", "-m", "--include=train.py").stdout
    assert next(line for line in report.splitlines() if "train.py" in line).split()[-2:] == ["88%", "9"]


def test_pytest_gives_old_tests_the_era_and_keeps_its_cache_apart(project):
    project.write("test_model.py", "def test_it():\n    assert is_old()\n")
    project.write(
        "test_method.py", "import numpy\ndef test_it():\n    assert numpy.arange(3).ptp() + numpy.uint8(255) == 257\n"
    )
    project.write("test_with_a_header.py", "# A licence.\n\nimport os\ndef test_it():\n    assert len(os.sep) / 2\n")
    command = "-m", "pytest", "-q", "-p", "no:cacheprovider"
    variables = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1, "check": False}
    assert [project.python(*command, **variables, **it).returncode for it in ({}, TODAY)] == [0, 1]


def test_a_file_that_is_loaded_by_its_path_is_old_too(project):
    project.write("config.py", "print(is_old())")
    project.write(
        "train.py",
        """
        import importlib.util, runpy
        spec = importlib.util.spec_from_file_location("config", "config.py")
        spec.loader.exec_module(importlib.util.module_from_spec(spec))
        runpy.run_path("config.py")
        """,
    )
    assert project.says("train.py") == ["True", "True"]


def test_a_script_saved_on_windows_with_async_as_a_name(project):
    text = "# caf\xe9\r\ndef send(async=False):\r\n\treturn async\r\nasync def wait(): pass\r\n"
    text += "print(send(async='\xe9') == chr(233))"
    (project.folder / "bom.py").write_bytes(text.encode("utf-8-sig"))
    (project.folder / "latin.py").write_bytes(b"# coding: latin-1\r\n" + text.encode("latin-1"))
    assert project.says("bom.py") == project.says("-c", "import latin") == ["True"]


@pytest.mark.parametrize("line", ['print "loss"', "raise KeyError, 'loss'"])
def test_python_2_gets_a_message_that_says_so(project, line):
    project.write("model.py", line)
    for command in ["model.py"], ["-c", "import model"]:
        error = project.python(*command, check=False).stderr
        assert "model.py" in error and "looks like Python 2" in error
