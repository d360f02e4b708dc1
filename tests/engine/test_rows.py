import pytest

LIBRARY = """
    def scale(widget, factor=1, *, rounded=False):
        return widget, factor, rounded

    class Crate(Box):
        def __init__(self, depth=0):
            self.depth = depth

    def __getattr__(name):
        if name == "FADING":
            warnings.warn("fading", DeprecationWarning, stacklevel=2)
            return "the library's own"
        raise AttributeError(f"no {name}")
"""
ROWS = """
    # A comment.
    [widgets]
    name        length         2.0  widgets:size
    name        LIMITS         2.0  =(1, 2)
    name        FADING         2.0  ="ours"
    name        twice          1.0  widgets.nowhere:size
    name        twice          2.0  widgets:size
    name        stale          2.0  widgets:no_such_thing
    module      old            2.0  -
    module      size           2.0  json
    method      Box.holds      2.0  .fits
    keyword     scale(by)      2.0  factor  builtins:abs
    keyword     scale(quiet)   2.0  -
    keyword     scale(later)   3.0  factor
    positional  scale          2.0  widget,by,quiet,rounded
    keyword     Crate(height)  2.0  depth
    keyword     Gone(height)   2.0  depth

    [widgets.old]
    module      text           2.0  textwrap

    [widgets.old.text]
    name        fill           2.0  widgets:size
"""
PLUGIN = """
    from compatshim.kit import beside

    PATCHES.append(patch("rows", lambda changes, widgets: None, rows=beside(__file__)))
"""


@pytest.fixture
def rows(site):
    site.write("widgets/__init__.py", LIBRARY)
    site.write("widget_fixes.rows", ROWS)
    site.write("widget_fixes.py", PLUGIN)
    return site


def test_names_modules_and_methods(rows):
    done = rows.run("""
        import textwrap, widgets
        from widgets.old.text import *
        assert widgets.length is widgets.twice is widgets.size and widgets.LIMITS == (1, 2)
        assert dedent is widgets.old.text.dedent is textwrap.dedent and fill is widgets.size

        class Wide(widgets.Box):
            fits = lambda self, widget: "overridden"

        assert widgets.Box().holds("a") is True and Wide().holds("a") == "overridden"
    """)
    assert done.stderr == ""


def test_arguments(rows):
    rows.run("""
        from widgets import Crate, scale
        assert scale("a", by=-2, quiet=True) == scale("a", -2, True) == ("a", 2, False)
        assert scale("a", 3, False, True) == ("a", 3, True) and scale("a", by=None) == ("a", 1, False)
        assert Crate(height=4).depth == 4
    """)


@pytest.mark.parametrize("arguments", ["by=1, factor=2", "1, by=2", "later=1", "1, 2, 3, 4", "1, 2, quiet=3"])
def test_a_call_that_no_release_took_gets_the_librarys_error(rows, arguments):
    assert "TypeError: scale()" in rows.run(f"import widgets; widgets.scale('a', {arguments})", check=False).stderr


def test_a_row_hides_nothing_that_the_library_serves(rows):
    done = rows.run("""import widgets; assert widgets.FADING == "the library's own"
import sys
size = widgets.size
import widgets.size
assert widgets.size is size and type(widgets) is type(sys.modules["widgets.size"])""")
    assert "<string>:4: DeprecationWarning: fading" in done.stderr


def test_a_stale_or_malformed_row_fails_alone_and_is_reported_once(rows):
    rows.write("widget_fixes.rows", "[widgets]\nkeyword scale(broken)")
    done = rows.run("""
        import widgets
        def read():
            return widgets.stale
        for _ in range(2):
            try:
                read()
            except Exception as error:
                print(error)
        assert widgets.length("ab") == 2 and state("rows") == "applied"
    """)
    assert done.stdout == "no stale\n" * 2
    assert done.stderr.count("cannot serve widgets.stale") == done.stderr.count("'keyword scale(broken)'") == 1


def test_a_table_saved_on_windows(rows):
    file = rows.folder / "widget_fixes.rows"
    file.write_bytes(file.read_text().strip().partition("\n")[2].replace("\n", "\r\n").encode("utf-8-sig"))
    rows.run("import widgets; assert widgets.LIMITS == (1, 2) and widgets.scale(1, by=2)[1] == 2")


def test_many_patches_add_one_frame_and_uses_are_noted_by_row(rows):
    supplier = "lambda changes, widgets, n=n: changes.supply(widgets, f'N{n}', n)"
    rows.write("widget_fixes.py", f"PATCHES += [patch(f'n{{n}}', {supplier}) for n in range(50)]")
    program = """
        from compatshim.engine import usage
        uses = usage.start()
        import widgets
        widgets.length, widgets.N7, widgets.scale(1, by=1)
        print(*(f"{id}:{row}" for id, row in uses))
        widgets.never
    """
    done = rows.run(program, check=False)
    assert done.stdout.split() == ["widgets.rows:widgets.length", "widgets.n7:", "widgets.rows:widgets.scale(by)"]
    assert done.stderr.count("compatshim/engine") == 1


def test_undo_takes_every_row_away(rows):
    rows.run(
        """
        import sys, widgets.old.text
        compatshim.disable("widgets.*")
        assert (vars(widgets), vars(widgets.Box)) == before and "widgets.old" not in sys.modules
        """,
        before="import widgets; before = dict(vars(widgets)), dict(vars(widgets.Box))",
    )
