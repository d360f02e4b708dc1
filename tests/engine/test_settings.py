import sys

import pytest
from support import python, run

IS_ACTIVE = "import sys; print(sys.modules['_frozen_importlib']._find_spec.__module__.startswith('compatshim'))"


@pytest.mark.parametrize("value", ["1", "true", " Yes ", "ON"])
def test_the_variable_activates(value):
    done = python(IS_ACTIVE, COMPATSHIM=value)
    assert (done.stdout, done.stderr) == ("True\n", "")


@pytest.mark.parametrize("value", ["0", "false", " No ", "OFF"])
def test_off_beats_the_import_and_enable(value):
    program = (
        "import compatshim; compatshim.enable('*'); assert {it.state for it in compatshim.status()} == {'disabled'}"
    )
    assert python(f"{program}; {IS_ACTIVE}", COMPATSHIM=value).stdout == "False\n"


@pytest.mark.parametrize(("program", "active"), [(IS_ACTIVE, False), (f"import compatshim; {IS_ACTIVE}", True)])
def test_another_value_is_named_once_and_ignored(program, active):
    done = python(program, "-W", "error", COMPATSHIM="maybe")
    assert done.stdout == f"{active}\n" and done.stderr.count("'maybe'") == 1


@pytest.mark.parametrize("program", ["", "import collections"])
def test_idle_imports_nothing_and_active_nothing_dear(program):
    listing = f"import sys; {program or 'pass'}; print(*sys.modules)"
    bare = set(python(listing).stdout.split())
    always = {"_compatshim_boot"} if sys.version_info >= (3, 15) else set()  # A .start file cannot have a condition.
    assert {name for name in bare if name.startswith(("compatshim", "_compatshim"))} == always
    added = set(python(listing, COMPATSHIM=1).stdout.split()) - bare
    assert {name.partition(".")[0] for name in added} <= {"compatshim", "_compatshim_boot", "__future__"}
    assert "compatshim.engine.lifecycle" not in added or not bare.isdisjoint(["pkgutil", "random", "threading"])


def test_interpreter_flags():
    assert python(IS_ACTIVE, "-I", COMPATSHIM=1).stdout == "True\n"
    assert python(IS_ACTIVE, "-S", COMPATSHIM=1).stdout == "False\n"  # Without site there is no .pth.
    late_site = "import site; site.main(); import compatshim; " + IS_ACTIVE
    assert run(sys.executable, "-S", "-W", "error", "-c", late_site).stdout == "True\n"


def test_disable_beats_enable_and_calls_beat_both(site):
    site.run(
        """
        import widgets
        assert (state("none"), state("numbers")) == ("disabled", "applied")
        compatshim.enable("widgets.none")
        compatshim.disable("*.numbers")
        assert (state("none"), state("numbers")) == ("applied", "disabled")
        """,
        COMPATSHIM_ENABLE=" widgets.* ,",
        COMPATSHIM_DISABLE="widgets. no?e",
    )


def test_a_disabled_block_restores_what_was_chosen_before_it(site):
    site.run("""
        import widgets
        compatshim.enable("widgets.numbers")
        try:
            with compatshim.disabled("widgets.*"):
                assert state("none") == state("numbers") == "disabled"
                raise KeyError
        except KeyError:
            assert state("none") == state("numbers") == "applied"
    """)


def test_a_glob_that_matches_nothing_gets_the_nearest_id(site):
    done = site.run("compatshim.disable('widgets.nome')", COMPATSHIM_ENABLE="torch.batchnorm_fast,widgets.*")
    assert "the nearest is torch.batch_norm_fast" in done.stderr and "the nearest is widgets.none" in done.stderr
    assert done.stderr.count("no patch matches") == 2


def test_ids_must_be_text():
    assert "takes one or more patch ids" in python("import compatshim; compatshim.enable([1])", check=False).stderr


def test_children_inherit_the_activation_and_the_selection():
    done = python("""
        import compatshim, os, subprocess, sys
        compatshim.enable("torch.batch_norm_fast")
        compatshim.disable("torch.six")
        child = '''
        import sys
        states = {it.id: it.state for it in sys.modules["compatshim"].status()}
        print(states["torch.batch_norm_fast"], states["torch.six"])
        '''
        subprocess.run([sys.executable, "-c", child])
        subprocess.run([sys.executable, "-c", child], env={**os.environ, "COMPATSHIM_DISABLE": "*_fast"})
    """)
    assert done.stdout == "waiting disabled\ndisabled disabled\n"
