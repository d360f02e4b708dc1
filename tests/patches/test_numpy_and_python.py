import sys

import numpy as np
import pytest
from support import python

from compatshim.patches.numpy import aliases


def test_every_numpy_name_resolves_and_warns_as_before():
    program = f"""
        import warnings, numpy
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            present = [name for name in {list(aliases.NAMES)} if hasattr(numpy, name)]
        print([(str(it.message), it.filename, it.lineno) for it in caught if it.category is DeprecationWarning])
        print(sorted(dir(numpy)))
        print(len(present))
    """
    *stock, _ = python(program).stdout.splitlines()
    *shimmed, count = python(program.replace("import ", "import compatshim, ", 1)).stdout.splitlines()
    assert shimmed == stock
    assert int(count) == len(aliases.NAMES) or np.__version__ < "1.24"


def test_python_itself_is_patched_only_on_request():
    program = "import compatshim, collections; print(hasattr(collections, 'Mapping'))"
    assert python(program).stdout == f"{sys.version_info < (3, 10)}\n"
    assert python(program, COMPATSHIM_ENABLE="python.*").stdout == "True\n"


@pytest.mark.parametrize("default", ["[]", "{}", "set()", "field(default=[])"])
def test_dataclasses_still_refuse_what_they_always_did(default):
    program = f"import compatshim\nfrom dataclasses import *\n@dataclass\nclass C:\n  x: object = {default}"
    assert "mutable default" in python(program, check=False, COMPATSHIM_ENABLE="python.*").stderr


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
    python(program, COMPATSHIM_ENABLE="python.*")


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
    assert python(program, COMPATSHIM_ENABLE="python.*").stdout == "from the old hook\n"
