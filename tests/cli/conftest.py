"""The commands run as a user runs them: in a process of their own, from an installed package."""

import sys
import textwrap

import pytest
from support import run

#: A small library with faults of its own, and a plugin for it. Tests that use it need no torch.
WIDGETS = """
__version__ = "2.0"

def area(width, height):
    return width * height

def perimeter(width, height):
    raise RuntimeError("perimeter was removed in 2.0")

class Shape:
    def __init__(self, sides):
        self.sides = sides

    def draw(self):
        raise NotImplementedError

def anything(*args, **kwargs):
    return args
"""
PLUGIN = """
from compatshim import Call, Patch

def uses(name):
    def reproduce():
        import widgets
        assert getattr(widgets, name) == 1
    return reproduce

def supplies(name, **options):
    return Patch(
        f"widgets.{name}", fault=f"{name} is gone.", fix="Gives it back.", remedy="Write 1.", reproducer=uses(name),
        link="https://example.com/widgets", symptoms=[f"module 'widgets' has no attribute '{name}'"],
        apply=lambda changes, widgets: changes.supply(widgets, name, 1), **{"releases": ">=2", **options},
    )

def accept_unit(changes, widgets):
    fix = lambda stock, *args, unit: stock(*args)
    changes.wrap(widgets, "area", when=lambda *args, unit: True, fix=fix)

def passes_unit():
    import widgets
    assert widgets.area(2, 3, unit="m") == 6

PATCHES = [
    supplies("one"),
    supplies("rare", opt_in=True),
    Patch("widgets.area_unit", fault="unit is gone.", fix="Ignores it.", apply=accept_unit, reproducer=passes_unit,
          releases=">=2", calls=[Call("widgets.area", keyword="unit")]),
]
"""


class Workspace:
    """A working folder, and a folder of packages beside it."""

    def __init__(self, root):
        self.folder, self.packages = root / "project", root / "packages"
        self.folder.mkdir()
        self.packages.mkdir()

    def write(self, name, text):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())

    def module(self, name, text):
        (self.packages / f"{name}.py").write_text(textwrap.dedent(text))

    def plugin(self, name, text):
        self.module(name, text)
        metadata = self.packages / f"{name}-1.0.dist-info"
        metadata.mkdir()
        (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        (metadata / "entry_points.txt").write_text(f"[compatshim.patches]\n{name} = {name}:PATCHES\n")

    def command(self, *words):
        return [sys.executable, "-m", "compatshim", *map(str, words)]

    def start(self, *command, **options):
        return run(*command, **{"cwd": self.folder, "check": False, "PYTHONPATH": self.packages, **options})

    def compatshim(self, *words, status=0, **options):
        done = self.start(*self.command(*words), **options)
        assert done.returncode == status, f"exit status {done.returncode}\n{done.stdout}\n{done.stderr}"
        assert words[:1] == ("run",) or "Traceback" not in done.stderr, done.stderr
        return done


def with_widgets(workspace):
    workspace.module("widgets", WIDGETS)
    workspace.plugin("widget_patches", PLUGIN)
    return workspace


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def widgets(workspace):
    return with_widgets(workspace)


@pytest.fixture(scope="module")
def shared_widgets(tmp_path_factory):
    return with_widgets(Workspace(tmp_path_factory.mktemp("widgets")))
