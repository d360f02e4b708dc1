import sys

import pytest
from support import names_in_rows, python


def test_every_numpy_name_resolves_and_warns_as_before():
    pytest.importorskip("numpy")
    names = [name for _, name in names_in_rows("numpy.aliases")]
    program = f"""
        import warnings, numpy
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            print([name for name in {names} if hasattr(numpy, name)])
        print([(str(it.message), it.filename, it.lineno) for it in caught], dir(numpy))
        print(numpy.__getattr__.__module__)
    """
    using = f"assert all(getattr(numpy, name) is not None for name in {names})"
    assert python(program + f"    {using}", COMPATSHIM=1).stdout == python(program).stdout


def test_python_itself_is_patched_by_default():
    program = "import compatshim, collections.abc; print(collections.Mapping is collections.abc.Mapping)"
    assert python(program).stdout == "True\n"
    assert python(program, check=False, COMPATSHIM_DISABLE="python.*").returncode == (sys.version_info >= (3, 10))


def test_the_patches_for_python_load_at_the_first_name_that_is_missed():
    program = """
        import sys, time
        from collections import abc
        from time import sleep
        # From Python 3.15 on, reading a .start file imports pkgutil, which has a patch.
        print("compatshim.patches.python" in sys.modules and "pkgutil" not in sys.modules, dir(time))
    """
    assert python(program, COMPATSHIM=1).stdout == python(program).stdout
    missing = "import time; assert not hasattr(time, 'clock'); print(time.clock() > 0); time.no_such_name"
    done = python(missing, check=False, COMPATSHIM=1)
    assert done.stdout == "True\n" and "module 'time' has no attribute 'no_such_name'" in done.stderr


@pytest.mark.parametrize("default", ["[]", "{}", "set()", "field(default=[])"])
def test_dataclasses_still_refuse_what_they_always_did(default):
    program = f"import compatshim\nfrom dataclasses import *\n@dataclass\nclass C:\n  x: object = {default}"
    assert "mutable default" in python(program, check=False).stderr


def test_dataclass_defaults_are_shared_as_they_were():
    program = """
        import compatshim
        from dataclasses import dataclass, field, fields

        shared = bytearray(b"a")

        @dataclass
        class Config:
            bare: bytearray = shared
            declared: bytearray = field(default=shared, repr=False)

        assert Config().bare is Config().declared is Config.bare is Config.declared is shared
        assert [it.repr for it in fields(Config)] == [True, False]
    """
    python(program)


def test_a_hook_with_only_find_module_is_asked():
    program = """
        import compatshim, sys, types

        class Old:
            def find_module(self, name, path=None):
                return self if name == "conjured" else None

            def load_module(self, name):
                return sys.modules.setdefault(name, types.ModuleType(name, "from the old hook"))

        sys.meta_path.append(Old())
        import conjured
        print(conjured.__doc__)
    """
    assert python(program).stdout == "from the old hook\n"
