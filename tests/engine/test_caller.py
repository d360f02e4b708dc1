"""Which callers have a fallback of their own. The answer is read from bytecode, which every Python release changes."""

import json
import textwrap

import pytest

SUPPLY = """
    def callers(changes, widgets):
        changes.supply(widgets, "old", lambda *args: USED.append(1) or 1)
        changes.supply(widgets.Box, "old", lambda self: USED.append(1))
        changes.supply_module("widgets.gone", lambda: USED.append(1) or {"thing": 1})
        fix = lambda stock, widget, unit: USED.append(1)
        changes.wrap(widgets, "size", when=lambda widget, unit: True, fix=fix, raises=TypeError)

    USED = []
    PATCHES.append(patch("callers", callers))
"""
ASKING = {
    "hasattr": "hasattr(widgets, 'old') and widgets.old()",
    "hasattr of a method": "hasattr(widgets.Box(), 'old') and widgets.Box().old()",
    "hasattr with a computed name": "[widgets.old() for it in ['o'] if hasattr(widgets, it + str('ld'))]",
    "getattr with a default": "getattr(widgets, 'old', work)()",
    "find_spec": "importlib.util.find_spec('widgets.gone') and __import__('widgets.gone')",
    "import": "try:\n from widgets import old\nexcept ImportError:\n def old(): pass\nold()",
    "module": "try:\n import widgets.gone\nexcept ModuleNotFoundError:\n pass",
    "import_module": "try:\n importlib.import_module('widgets.gone')\nexcept ImportError:\n pass",
    "import and a message": "try:\n from widgets.gone import thing\nexcept Exception as error:\n print(error)",
    "bare except": "try:\n f = widgets.old\nexcept:\n f = work\nf()",
    "call": "try:\n y = widgets.old(work())\nexcept AttributeError:\n y = work()",
    "broad, with the same result": "try:\n y = widgets.old()\nexcept Exception:\n y = work()",
    "broad, with one step": "try:\n widgets.old()\nexcept:\n pass",
    "returning": "def f():\n try:\n  return widgets.old()\n except Exception as e:\n  print(e)\n  return work()\nf()",
    "a flag": "try:\n widgets.old()\n has = True\nexcept Exception:\n has = False",
    "second clause": "try:\n widgets.old()\nexcept KeyError:\n raise\nexcept (OSError, AttributeError):\n work()",
    "outer block": "try:\n try:\n  widgets.old()\n finally:\n  pass\nexcept AttributeError:\n work()",
    "inside with": "try:\n with contextlib.nullcontext():\n  widgets.old()\nexcept AttributeError:\n work()",
    "may raise": "try:\n import widgets.gone\nexcept ImportError as e:\n if e.name == 'x':\n  raise\n work()",
    "suppress": "with contextlib.suppress(AttributeError):\n widgets.old()",
    "a helper": "def f():\n return widgets.old()\ntry:\n f()\nexcept AttributeError:\n work()",
    "a library's import": "try:\n import old_library\nexcept ImportError:\n old_library = None",
    "a forwarding object": "class Lazy:\n def __getattr__(self, n):\n  return getattr(widgets, n)\nhasattr(Lazy(), 'old') and widgets.old()",  # noqa: E501
    "arguments": "try:\n widgets.size('a', unit=1)\nexcept TypeError:\n widgets.size('a')",
}
USING = {
    "plain": "widgets.old()",
    "method": "widgets.Box().old()",
    "getattr": "getattr(widgets, 'old')()",
    "beside a hasattr": "hasattr(widgets.old(), 'x')",
    "giving up": "try:\n import widgets.gone\nexcept ImportError as error:\n raise SystemExit('old') from error",
    "exit": "try:\n from widgets import old\nexcept ImportError:\n print('no')\n sys.exit(1)\nold()",
    "another error": "try:\n widgets.old()\nexcept KeyError:\n pass",
    "ImportError around an attribute": "try:\n widgets.old()\nexcept ImportError:\n pass",
    "finally": "try:\n widgets.old()\nfinally:\n work()",
    "in the handler": "try:\n widgets.newer\nexcept AttributeError:\n widgets.old()",
    "in else": "try:\n pass\nexcept AttributeError:\n pass\nelse:\n widgets.old()",
    "another manager": "with contextlib.nullcontext():\n widgets.old()",
    "real work": "try:\n y = work()\n work(widgets.old(y))\nexcept Exception as error:\n print('skipped', error)",
    "one step, reported": "try:\n work(widgets.old())\nexcept Exception as error:\n work(error)",
    "one step, counted": "bad = 0\ntry:\n work(widgets.old())\nexcept Exception:\n bad += 1",
    "one step, skipped": "for _ in 'a':\n try:\n  work(widgets.old())\n except Exception:\n  continue\n work()",
    "long work": "try:\n y = widgets.old()\n work(y)\n work(y)\nexcept Exception:\n y = None",
    "around main": "def main():\n widgets.old()\ntry:\n main()\nexcept Exception:\n work()",
    "a library's import": "import old_library",
    "arguments": "try:\n widgets.size('a', unit=1)\nexcept ValueError:\n pass",
}
RUN_ALL = """
    import contextlib, importlib.util, json, sys, widgets, widget_fixes
    used = {}
    for name, source in json.loads(sys.stdin.read()).items():
        widget_fixes.USED.clear()
        exec(source, {**globals(), "__name__": "program", "work": lambda *args: 0})
        used[name] = bool(widget_fixes.USED)
        sys.modules.pop("widgets.gone", None), vars(widgets).pop("gone", None)
    print(json.dumps(used))
"""


def in_a_function(source):
    return f"def program():\n{textwrap.indent(source, ' ')}\nprogram()"


@pytest.mark.parametrize("placed", [str, in_a_function])
@pytest.mark.parametrize(("programs", "is_served"), [(ASKING, False), (USING, True)], ids=["asking", "using"])
def test_only_callers_without_a_fallback_are_served(site, programs, is_served, placed):
    site.write("widget_fixes.py", SUPPLY)
    site.write("old_library.py", "from widgets import old\nold()")
    done = site.run(RUN_ALL, input=json.dumps({name: placed(source) for name, source in programs.items()}))
    assert json.loads(done.stdout.splitlines()[-1]) == dict.fromkeys(programs, is_served)
