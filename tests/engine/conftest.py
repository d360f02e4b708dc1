import os
import textwrap

import pytest
from support import python

WIDGETS = """
    import warnings

    __version__ = "2.0"


    def size(widget):
        if widget == "old":
            warnings.warn("old widget", DeprecationWarning, stacklevel=2)
        return len(widget)


    class Box:
        def fits(self, widget):
            return len(widget) < 3

        @classmethod
        def of(cls, widget):
            return cls, len(widget)
"""
PLUGIN = """
    from compatshim import Patch


    def patch(what, apply, **options):
        return Patch(f"widgets.{what}", fault="", fix="", apply=apply, reproducer=print, **options)


    def none_is_empty(changes, widgets):
        changes.wrap(widgets, "size", when=lambda widget: widget is None, fix=lambda stock, _: stock(""))
        changes.wrap(widgets.Box, "fits", when=lambda self, widget: widget is None, fix=lambda *_: True)
        changes.wrap(widgets.Box, "of", when=lambda cls, it: it is None, fix=lambda stock, cls, _: stock(cls, ""))


    def numbers(changes, widgets):
        changes.wrap(widgets, "size", when=lambda widget: isinstance(widget, int), fix=lambda _, widget: widget)
        changes.supply(widgets, "LARGEST", 9)
        changes.supply_module("widgets.legacy", lambda: {"SMALLEST": 1})


    PATCHES = [patch("none", none_is_empty, releases=">=2"), patch("numbers", numbers, opt_in=True)]
"""


class Site:
    """A made-up target package, `widgets`, and a plugin that patches it."""

    def __init__(self, folder):
        self.folder = folder
        self.write("widgets/__init__.py", WIDGETS)
        self.write("widget_fixes.py", PLUGIN)
        self.write("widget_fixes-1.dist-info/METADATA", "Name: widget-fixes\nVersion: 1\n")
        self.write("widget_fixes-1.dist-info/entry_points.txt", "[compatshim.patches]\nall = widget_fixes:PATCHES\n")

    def write(self, name, text):
        """Appends, so that a test can add to the package or the plugin."""
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (self.folder / name).open("a") as file:
            file.write(textwrap.dedent(text) + "\n")

    def run(self, code, *flags, before="", **options):
        start = "import compatshim"
        states = "def state(id): return next(it.state for it in compatshim.status() if it.id == 'widgets.' + id)"
        path = os.pathsep.join(filter(None, [str(self.folder), os.environ.get("PYTHONPATH")]))
        program = "\n".join([textwrap.dedent(before), start, states, textwrap.dedent(code)])
        return python(program, *flags, PYTHONPATH=path, timeout=60, **options)


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)
