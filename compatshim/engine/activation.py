"""What `import compatshim` does: watch for the declared packages, and load nothing else until one comes."""

import os
import sys

from . import hook, settings, state

PLUGIN_GROUP = "compatshim.patches"
#: These need the standard library, which is safe to import at activation but not in the middle of another import.
_SELECTION_AND_LOG = ("COMPATSHIM_ENABLE", "COMPATSHIM_DISABLE", "COMPATSHIM_CHOICES", "COMPATSHIM_LOG")


class PackageWatcher(hook.Watcher):
    """Loads a package's patches when one of its modules is first imported."""

    def __init__(self, name: str, package: state.Package) -> None:
        self.name, self.package = name, package

    def before(self, spec: object) -> None:
        if self.package.name != state.INTERPRETER:  # Its patches wait for the module, which we may need ourselves.
            self._load()

    def after(self, module: object, late: bool) -> None:
        self._load()
        if self.package.name != state.INTERPRETER:
            from . import lifecycle

            read_plugins()  # The program may have added to sys.path.
            lifecycle.check_globs()

    def missing(self) -> None:
        if self.name in self.package.stands_in:
            self._load()

    def _load(self) -> None:
        if self.package.name not in state.loaded_packages:
            from . import lifecycle

            lifecycle.load_package(self.package.name)


class MissWatcher(PackageWatcher):
    """Loads a package's patches when a program first misses a name in one of its modules."""

    def after(self, module: object, late: bool) -> None:
        held = vars(module)
        if self.package.name in state.loaded_packages or "__getattr__" in held or "__dir__" in held:
            return  # With its own `__getattr__`, this release still serves its old names.

        def __getattr__(name: str) -> object:
            # `from package import submodule` misses once inside importlib, and so does `__path__` of a plain module.
            is_importlibs = name.startswith("__") or sys._getframe(1).f_code.co_name == "_handle_fromlist"
            if is_importlibs or self.package.name in state.loaded_packages:
                raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
            self._load()
            return getattr(module, name)

        def __dir__() -> "list[str]":
            return [name for name in held if name not in ("__getattr__", "__dir__")]

        ours = {"__getattr__": __getattr__, "__dir__": __dir__}
        held.update(ours)
        state.waiting_for_a_miss.setdefault(self.package.name, []).append((module, ours))


class StartUpWatcher(hook.Watcher):
    """Python looks for sitecustomize once every .pth file has added its folders to the path."""

    def before(self, spec: object) -> None:
        read_plugins()

    def missing(self) -> None:
        read_plugins()


def declare(packages: "list[state.Package]") -> None:
    state.packages.update((package.name, package) for package in packages)


def activate() -> None:
    was_judged_at_start = "_compatshim_boot" in sys.modules
    if settings.word("COMPATSHIM") not in ("", *settings.ON) and not was_judged_at_start:
        _warn(f"COMPATSHIM={os.environ['COMPATSHIM']!r} is neither on (1) nor off (0); ignored")
    if settings.FILE_PROBLEM:
        _warn(settings.FILE_PROBLEM)
    settings.pass_to_children()
    if any(name in settings.INHERITED for name in _SELECTION_AND_LOG):
        from . import lifecycle

        lifecycle.update_all()
    for package in state.packages.values():
        for name in {*package.imports, *package.stands_in}:
            hook.watch(PackageWatcher(name, package))
        for name in package.lacks_names:
            hook.watch(MissWatcher(name, package))
    state.module_suppliers.append(_load_for_an_old_finder)
    if _is_starting_up() and "sitecustomize" not in sys.modules:
        hook.watch(StartUpWatcher("sitecustomize"))
    else:
        read_plugins()


def _load_for_an_old_finder(name: str) -> None:
    """An import has found nothing. Python may have passed over a finder, which a patch would ask."""
    if not all(hasattr(finder, "find_spec") for finder in sys.meta_path):
        from . import lifecycle

        lifecycle.load_package(state.INTERPRETER)


def read_plugins() -> None:
    """Loads the plugins in those folders of sys.path that have not been searched yet."""
    for folder in list(sys.path):
        if isinstance(folder, str) and folder not in state.folders_searched_for_plugins:
            state.folders_searched_for_plugins.add(folder)
            for metadata in _metadata_naming_the_group(folder):
                from . import lifecycle

                lifecycle.load_plugin(metadata, PLUGIN_GROUP)


def _metadata_naming_the_group(folder: str) -> "list[str]":
    """A plain search first: importlib.metadata alone would take several times as long as Python's start."""
    try:
        names = [name for name in os.listdir(folder or ".") if name.endswith((".dist-info", ".egg-info"))]
    except OSError:
        return []
    found = []
    for name in sorted(names):
        distribution = name.partition("-")[0].lower()
        if distribution in state.plugin_distributions:  # An earlier folder of the path hides this one.
            continue
        try:
            with open(f"{folder or '.'}/{name}/entry_points.txt", "rb", buffering=0) as file:
                names_the_group = PLUGIN_GROUP.encode() in file.read()
        except OSError:
            continue
        if names_the_group:
            state.plugin_distributions.add(distribution)
            found.append(os.path.join(folder, name))
    return found


def _is_starting_up() -> bool:
    return getattr(getattr(sys.modules.get("site"), "__spec__", None), "_initializing", False)


def _warn(message: str) -> None:
    from .reporting import warn

    warn(message)
