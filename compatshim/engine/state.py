"""Everything that the engine remembers about this process, starting with the packages that it was told about."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any, Callable, Sequence

#: The package that stands for Python itself.
INTERPRETER = "python"


class Package:
    """A package that has patches.

    name          the first part of its patches' ids
    folder        the folder of compatshim in which it has a folder of that name
    imports       the modules whose import loads those patches; by default `name`
    lacks_names   the modules in which a look-up that misses loads them, where loading at the import would cost too much
    stands_in     the top-level modules whose absence loads them too, because one of them supplies it
    distribution  its name on the package index; by default `name`
    version       the attribute of its top-level module that holds its release
    compilers     its modules that look names up and make calls on behalf of the program's own code
    """

    def __init__(
        self,
        name: str,
        *,
        folder: str = "patches",
        imports: "Sequence[str] | None" = None,
        lacks_names: "Sequence[str]" = (),
        stands_in: "Sequence[str]" = (),
        distribution: str = "",
        version: str = "__version__",
        compilers: "Sequence[str]" = (),
    ) -> None:
        self.name = name
        self.folder = folder
        self.imports = (name,) if imports is None else tuple(imports)
        self.lacks_names = tuple(lacks_names)
        self.stands_in = tuple(stands_in)
        self.distribution = distribution or name
        self.version = version
        self.compilers = tuple(compilers)


# The catalogue.
packages: "dict[str, Package]" = {}
loaded_packages: "set[str]" = set()
#: By package: what we have put into each module of its `lacks_names`, until its patches are loaded.
waiting_for_a_miss: "dict[str, list[tuple[Any, dict[str, Any]]]]" = {}
folders_searched_for_plugins: "set[str]" = set()
plugin_distributions: "set[str]" = set()
#: A lifecycle.Record for each known patch, by id.
records: "dict[str, Any]" = {}
#: The selection.Choice of each `enable` and `disable` call that holds, oldest first.
chosen: "list[Any]" = []

# Imports.
#: The hook.Watchers of each module.
watchers: "dict[str, list[Any]]" = {}
#: How far each patch target's import has come: "missing", "started" or "imported".
targets: "dict[str, str]" = {}
#: The watched modules whose code is running, and those whose watchers are being told that it has run.
running_imports: "set[str]" = set()
finishing_imports: "set[str]" = set()

# Changes.
#: Each is asked for a spec when an import finds nothing.
module_suppliers: "list[Callable[[str], ModuleSpec | None]]" = []
#: Every layers.Layer ever made, by patch, owner and name. They outlast undo, so that a wrapper which
#: `from x import y` has captured works again when its patch returns.
layers: "dict[tuple[str, int, str], Any]" = {}
#: Under an era: whether a caller that is only asking sees this supplies.Supply, because its time had it.
shows_supply: "Callable[[Any], bool] | None" = None
#: Gives the code object that a compiler is tracing in this thread, or None.
traced_code: "Callable[[], Any] | None" = None

# Reports.
warned: "set[str]" = set()
#: "file:line" by patch id and row. None until `usage.start`, because a look at the stack takes time.
first_uses: "dict[tuple[str, str], str] | None" = None
use_listeners: "list[Callable[[str, str, str], None]]" = []
threads_only_trying: "list[int]" = []
