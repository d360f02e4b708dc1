"""Each line of a sample that must be listed ends in a comment: the status, then the patch or the guard."""

import json
import os
import re
import textwrap

import pytest

SAMPLES = {
    "aliases": """
        import widgets
        import widgets as w
        from widgets import area as size, one  # covered widgets.one
        from widgets import gone  # not_covered
        import widgets.nowhere  # not_covered
        library = widgets
        library.gone  # not_covered
        w.one + one  # covered widgets.one
        w.rare  # covered widgets.rare
        size(1, 2, unit="m")  # covered widgets.area_unit
        gone(gone.deeper)
        getattr(w, "gone")  # not_covered
        getattr(w, "gone", None)
        print(f"{w.gone}", key=[w.area(1, 2)])  # not_covered
        text = "widgets.gone"
        def later():
            return below.gone  # not_covered
        import widgets as below
        def imports_globally():
            global shared
            import widgets as shared
        def uses_it():
            shared.gone  # not_covered
    """,
    "calls": """
        import widgets
        widgets.perimeter(1, 2)  # not_covered
        callback = widgets.perimeter
        widgets.area(1, 2, depth=3)  # not_covered
        widgets.area(1, 2, unit="m", depth=3)  # not_covered
        widgets.area(1)  # not_covered
        widgets.area(*sides), widgets.area(1, **rest), widgets.area(width=1, height=2)
        widgets.Shape(3, 4)  # not_covered
        widgets.Shape(3).unknown, widgets.Shape.draw(shape), widgets.anything(1, a=2), widgets.__version__.unknown
        class Square(widgets.Shape):
            def __init__(self):
                super().__init__(4, filled=True)  # not_covered
                super(Square, self).__init__(4)
                super(widgets.Shape, self).__init__()
        class Mixed(Other, widgets.Shape):
            def __init__(self):
                super().__init__(4, filled=True)
    """,
    "shadows": """
        import widgets
        from . import widgets as mine
        from .calls import gone
        mine.gone, self.widgets.gone
        def parameter(widgets):
            widgets.gone
        def local():
            widgets = []
            widgets.gone
        [widgets.gone for widgets in lists], lambda widgets: widgets.gone
        class Holder:
            widgets = []
            widgets.gone
            def method(self):
                widgets.gone  # not_covered
        if in_the_cloud:
            import json as backend
        else:
            import widgets as backend
        backend.gone
        def loops():
            for widgets in lists:
                widgets.gone
    """,
    "annotations": """
        from __future__ import annotations
        import typing, widgets
        if typing.TYPE_CHECKING:
            from widgets import Gone
        else:
            widgets.gone  # not_covered
        def typed(shape: widgets.Gone = widgets.one) -> widgets.Gone: ...  # covered widgets.one
    """,
    "try": """
        import contextlib
        try:
            import widgets
        except ImportError:
            widgets = None
        widgets.gone  # not_covered
        try:
            from widgets import new  # guarded try/except
        except (ImportError, OSError):
            from widgets import old as new  # guarded try/except
        try:
            widgets.gone  # not_covered
        except KeyboardInterrupt:
            pass
        try:
            widgets.gone  # not_covered
        except Exception:
            raise
        try:
            widgets.area(1, 2, unit="m")  # covered widgets.area_unit
            def later():
                widgets.gone  # not_covered
        except:
            pass
        finally:
            widgets.gone  # not_covered
        try:
            size = widgets.area(1, 2, unit="m")  # guarded try/except
        except TypeError:
            size = 2
        with contextlib.suppress(AttributeError):
            widgets.gone  # guarded try/except
    """,
    "checks": """
        import sys, widgets
        if widgets.__version__ < "2":
            widgets.gone  # guarded a version check
        elif other:
            widgets.gone  # not_covered
        else:
            widgets.gone  # not_covered
        OLD = widgets.__version__.startswith("1.")
        x = widgets.gone if OLD else 1  # guarded a version check
        if _TORCH_GREATER_EQUAL_1_7 and widgets.gone: ...  # guarded a version check
        hasattr(widgets, "gone") and widgets.gone()  # guarded a feature check
        def early_return():
            if not hasattr(widgets, "gone"):
                return
            widgets.gone  # guarded a feature check
        if hasattr(self, "cache") or args.version == 2 or cuda.is_available():
            widgets.gone  # not_covered
        if sys.version_info < (3, 6):
            raise RuntimeError
        widgets.gone  # not_covered
        @pytest.mark.skipif(not hasattr(widgets, "gone"))
        def test_it():
            widgets.gone  # guarded a feature check
        widgets.homemade = 1
        widgets.homemade  # guarded the project's own assignment
    """,
    "versions": """
        import os, sys, widgets
        from packaging.version import parse
        if float(widgets.__version__[:1]) < 2.5:
            from widgets import ancient  # not_covered
        else:
            from widgets import modern  # guarded a version check
        major, minor = map(int, widgets.__version__.split("."))
        widgets.gone if major >= 2 and wanted else 0  # not_covered
        widgets.gone if major > 2 and wanted else 0  # guarded a version check
        if parse(widgets.__version__) < parse("1.10") or sys.version_info[0] == 2:
            widgets.gone  # guarded a version check
        assert widgets.__version__ == "2.0"
        assert widgets.__version__.startswith("1."), "too new"  # not_covered
        if [int(part) for part in widgets.__version__.split(".")] >= [2]:  # not_covered
            sys.exit("too new")
        patch = int(widgets.__version__.split(".")[2])  # not_covered
        if os.system(widgets.__version__ + "; touch ran"):
            widgets.gone  # guarded a version check
        def early_return():
            if widgets.__version__ >= "2":
                return
            widgets.gone  # guarded a version check
    """,
    "imports": """
        import os, sys, calls
        import not_installed  # not_covered
        from packaging import no_such_name  # not_covered
        from calls.nowhere import anything  # not_covered
        import fails_to_import  # not_covered
        from os import no_such_function  # not_covered
        sys.frozen, not_installed.anything()
        if os.name == "nt":
            import winreg  # guarded a platform check
        try:
            import optional  # guarded try/except
        except ImportError:
            pass
        def on_demand(wanted):
            if wanted:
                import extra
        def accimage_loader(path):
            import accimage
    """,
    "long_sum": "import widgets\ntotal = " + "1 + " * 150 + "widgets.gone  # not_covered",
}
SOURCE = "import widgets\nname = 'café'\nwidgets.one\n"
SAVED_AS = {
    "bom.py": SOURCE.encode("utf-8-sig"),
    "crlf.py": SOURCE.replace("\n", "\r\n").encode(),
    "cr.py": SOURCE.replace("\n", "\r").encode(),
    "latin.py": ("# coding: latin-1\n" + SOURCE.replace("\n", ";", 1)).encode("latin-1"),
    "no newline\x1b[2J.py": SOURCE.strip().encode(),
}


def scan(workspace, *paths, status=0, **options):
    return json.loads(workspace.compatshim("scan", "--json", *paths, status=status, **options).stdout)


def notebook(*cells):
    cells = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "widgets.gone"}, *cells]}).encode("utf-8-sig")


@pytest.fixture(scope="module")
def findings(shared_widgets):
    shared_widgets.module("fails_to_import", "raise OSError('a library is missing')")
    for name, text in SAMPLES.items():
        shared_widgets.write(f"{name}.py", text)
    report = scan(shared_widgets, ".", status=1)
    assert report["skipped"] == []
    return report["findings"]


@pytest.mark.parametrize("name", SAMPLES)
def test_exactly_the_marked_lines_are_listed(findings, name):
    lines = textwrap.dedent(SAMPLES[name]).lstrip("\n").splitlines()
    expected = [(number, *mark) for number, line in enumerate(lines, 1) for mark in re.findall(r"# (\w+) ?(.*)", line)]
    found = [it for it in findings if it["file"] == f"{name}.py"]
    assert [(it["line"], it["status"], it["guard"] or it["patch"] or "") for it in found] == expected


def test_files_as_people_save_them(widgets):
    for name, data in SAVED_AS.items():
        widgets.write(name, data)
    assert {it["file"]: it["line"] for it in scan(widgets, ".")["findings"]} == dict.fromkeys(SAVED_AS, 3)
    assert "\x1b" not in widgets.compatshim("scan", ".").stdout


def test_a_notebook(widgets):
    cells = [
        "%load_ext autoreload\n!pip install 'it' \\\n  more\nimport widgets as w\nfiles = !ls (\nw.area??",
        "%%time\nfor i in range(2):\n    !echo it's {i}\n    w.one",
        "%%bash\nw.gone",
        "rest = (7\n% 2)\n%timeit -n 3 w.one\nawait w.anything()",
        "def unfinished(:",
        "  w.rare",
        ">>> for i in range(2):\n...     w.one",
        "here = %pwd\ntext = '''\n!w.gone\n'''\ncat = w.one\n" + "!echo 'it\n" * 2000,
        "%%writefile made.py\nw.one",
        "import made",
    ]
    widgets.write("study.ipynb", notebook(*cells))
    report = scan(widgets, "study.ipynb", status=1)
    places = [(it["cell"], it["line"]) for it in report["findings"]]
    assert places == [(3, 4), (5, 3), (6, 1), (7, 1), (8, 2), (9, 5), (10, 2)]
    assert [it["reason"].split(":")[0] for it in report["skipped"]] == ["cell 6"]


def test_bad_files_are_named_and_the_scan_goes_on(widgets):
    bad = {
        "python2.py": (b"print 'old'\n", "cannot be parsed"),
        "binary.py": (b"\x00\xff\xfe", "null bytes"),
        "huge.py": (b"#" * 10_000_001, "too large"),
        "cut.ipynb": (b'{"cells": [', "notebook"),
        "list.ipynb": (b"[]", "no list of cells"),
    }
    for name, (data, _) in bad.items():
        widgets.write(name, data)
    os.mkfifo(widgets.folder / "pipe.py")
    (widgets.folder / "dangling.py").symlink_to("nowhere")
    (widgets.folder / "loop").symlink_to(".")
    widgets.write("z.py", SOURCE)
    report = scan(widgets, ".", "z.py", status=1)
    reasons = {it["file"]: it["reason"] for it in report["skipped"]}
    assert set(reasons) == {*bad, "pipe.py", "dangling.py"}
    assert all(cause in reasons[name] for name, (_, cause) in bad.items())
    assert {it["file"] for it in report["findings"] if it["status"] == "not_covered"} == set(reasons)
    assert report["findings"][-1]["file"] == "z.py"


def test_a_script_is_judged_with_the_modules_that_it_imports(widgets):
    files = {"train.py": "from lib import model", "lib/model.py": "from . import layers", "unused.py": "print 1"}
    for name, text in {**files, "lib/layers.py": SOURCE}.items():
        widgets.write(name, text)
    assert [it["file"] for it in scan(widgets, "train.py")["findings"]] == ["lib/layers.py"]


def test_a_script_may_add_a_folder_to_the_path(widgets):
    widgets.write("train.py", "import sys\nsys.path.append('core')\nimport network")
    widgets.write("core/network.py", SOURCE)
    assert [it["file"] for it in scan(widgets, "train.py")["findings"]] == ["core/network.py"]


def test_the_verdict_tells_side_scripts_from_the_main_one(widgets):
    widgets.write("train.py", "import model")
    widgets.write("model.py", "")
    widgets.write("plot.py", "import not_installed")
    assert "train.py imports none of them" in " ".join(widgets.compatshim("scan", ".", status=1).stdout.split())
    widgets.write("model.py", "import plot")
    assert "It will fail where" in " ".join(widgets.compatshim("scan", ".", status=1).stdout.split())


def test_links_are_followed_to_code_and_not_to_data(widgets):
    for name, file in ("code", "model.py"), ("data", "1.png"):
        widgets.write(f"../{name}/{file}", SOURCE)
        (widgets.folder / name).symlink_to(f"../{name}")
    report = scan(widgets, ".")
    assert [it["file"] for it in report["findings"] + report["skipped"]] == ["code/model.py", "data"]


def test_the_last_line_runs_the_project(widgets):
    widgets.write("it's here/train.py", "import widgets\nprint(widgets.rare)\nwidgets.rare")
    text = widgets.compatshim("scan", "it's here", status=1).stdout
    assert "train.py:2 and 1 more" in text
    assert widgets.start("sh", "-c", text.splitlines()[-1]).stdout == "1\n"


def test_environments_are_passed_over_and_nothing_is_run(widgets):
    for folder, mark in ("any_name", "pyvenv.cfg"), ("conda", "conda-meta/history"), (".git", "HEAD"):
        widgets.write(f"{folder}/{mark}", "")
        widgets.write(f"{folder}/lib/module.py", "import widgets; widgets.gone")
    for name in "main.py", "widgets.py", "json.py":
        widgets.write(name, "import widgets; widgets.one; open(__file__ + '.ran', 'w')")
    assert scan(widgets, ".")["files"] == 3
    assert list(widgets.folder.glob("*.ran")) == []


def test_the_listing(widgets):
    widgets.write("a.py", "import widgets, apex.amp\nwidgets.one\nwidgets.rare\nwidgets.perimeter(1, 2)")
    text = widgets.compatshim("scan", "a.py", status=1).stdout
    rows = [" ".join(line.split()) for line in text.splitlines()]
    assert "a.py:2 widgets.one widgets.one" in rows and "a.py:3 widgets.rare widgets.rare (opt-in)" in rows
    assert "a.py:4 widgets.perimeter it has been removed, and only raises" in rows
    assert "apex.missing" in text and "COMPATSHIM_ENABLE=widgets.rare" in text
    assert max(map(len, text.splitlines()[:-1])) <= 80


def test_the_verdicts_do_not_depend_on_the_shim_being_on(widgets):
    widgets.write("a.py", SOURCE)
    (finding,) = scan(widgets, "a.py", COMPATSHIM=0)["findings"]
    assert (finding["patch"], finding["off"]) == ("widgets.one", "COMPATSHIM is off")


def test_a_target_that_crashes_or_is_missing(widgets):
    widgets.write("a.py", "import widgets\nwidgets.one\nfrom widgets import area")
    widgets.module("widgets", "import ctypes; ctypes.string_at(0)")
    (finding,) = scan(widgets, "a.py", status=1)["findings"]
    assert finding["line"] == 1 and "Segmentation fault" in finding["reason"]
    (widgets.packages / "widgets.py").unlink()
    assert [it["reason"] for it in scan(widgets, "a.py", status=1)["findings"]] == ["widgets is not installed"]


def test_a_branch_that_may_never_run_is_no_verdict(widgets):
    widgets.write("train.py", "import widgets\nif __name__ == '__main__':\n    if wanted:\n        widgets.gone")
    widgets.write("plot.py", "")
    report = scan(widgets, "train.py")
    assert [(it["column"], it["certain"]) for it in report["findings"]] == [(9, False)] and report["unreached"] == 1
    text = " ".join(widgets.compatshim("scan", "train.py").stdout.split())
    assert "found no blocker" in text and "compatshim try train.py" in text


def test_classes_that_a_configuration_names_are_read(widgets):
    widgets.write("train.py", "")
    widgets.write("configs/a.yaml", "model:\n  target: nets.dotted.Net\nloss:\n  type: Registered")
    widgets.write("nets/dotted.py", "import widgets\nwidgets.gone")
    widgets.write("nets/named.py", "import widgets\n@LOSSES.register()\nclass Registered(widgets.Gone): ...")
    widgets.write("nets/unused.py", "import widgets\nwidgets.gone")
    assert [it["file"] for it in scan(widgets, "train.py", status=1)["findings"]] == ["nets/dotted.py", "nets/named.py"]
