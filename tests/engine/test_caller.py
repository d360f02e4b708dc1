"""Which callers have a fallback of their own. The answer is read from bytecode, which every Python release changes."""

import json
import textwrap

import pytest

from compatshim.engine import caller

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
    "broad, around a helper": "def f():\n return widgets.old()\ntry:\n y = f()\nexcept Exception:\n y = work(1)",
    "returning a helper's": "def f():\n widgets.old()\ndef g():\n try:\n  return f()\n except:\n  return work()\ng()",
    "another way to load": "load = widgets.size\ntry:\n y = load('a', unit=1)\nexcept Exception:\n y = load('a')",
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
    "a helper's placeholder": "def f():\n widgets.old()\ntry:\n y = f()\nexcept Exception:\n y = float('nan')",
    "a test runner's": "def f():\n widgets.old()\ntry:\n y = f()\nexcept BaseException:\n e = work()\n y = None",
    "a helper's error, kept": "def f():\n widgets.old()\ntry:\n y = f()\nexcept Exception as e:\n y = work(e)",
    "starting afresh": "load = widgets.size\ntry:\n y = load('a', unit=1)\nexcept Exception:\n y = work()",
    "a helper that resumes": "def resume_run():\n widgets.old()\ntry:\n y = resume_run()\nexcept:\n y = work()",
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


class Spy:
    """Takes any use, and notes what is done with `1 - spy` or `spy.made()`."""

    def __rsub__(self, other=None):
        self.use = caller.use_of_result(__name__.partition(".")[0])
        return self

    made = __rsub__
    __getattr__ = __call__ = __getitem__ = __setitem__ = __mul__ = __neg__ = lambda self, *args, **kwargs: self


@pytest.mark.parametrize("placed", [str, in_a_function])
@pytest.mark.parametrize(
    ("line", "use"),
    [
        ("(1 - x).float()", ".float"),
        ("x.made().abs()", ".abs"),
        ("x[1 - x]", "[]"),
        ("x[1 - x] = 0", "[]"),
        ("x(2).fill(1 - x, -float(x.a is x))", "fill()"),
        ("x.a.fill(x.b, mask=1 - x)", "fill()"),
        ("x.fill(x).add(1 - x)", "add()"),
        ("x.fill((1 - x) * 2)", ""),
        ("(1 - x)[0]", ""),
        ("-(1 - x)", ""),
        ("y = 1 - x", ""),
    ],
)
def test_the_use_of_a_result(line, use, placed):
    spy = Spy()
    exec(placed(line), {"x": spy, "__name__": "program"})
    assert spy.use == use
