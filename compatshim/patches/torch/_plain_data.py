"""A stand-in for the `pickle` module that reads inert data and runs no code.

docs/trusted-checkpoints.md has the threat model. Whatever `find_class` returns can end up being called with any
arguments, so it returns only what is safe under that: torch's own allowed names, and the constructors below.
"""

from __future__ import annotations

import collections
import pickle
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar

import torch
from torch import _weights_only_unpickler as restricted

from ._refusal import Refused, require
from ._trust import is_installers_folder

#: Immutable values and plain containers, which are made by calling them.
CONSTRUCTORS = {
    "builtins": "bool bytearray bytes complex dict float frozenset int list range set slice str tuple",
    "collections": "deque",
    "datetime": "date datetime time timedelta timezone",
    "decimal": "Decimal",
    "fractions": "Fraction",
    "pathlib": "Path PosixPath PurePath PurePosixPath PureWindowsPath WindowsPath",
    "pathlib._local": "Path PosixPath PurePath PurePosixPath PureWindowsPath WindowsPath",
}
#: Classes that only hold what is put into them, as attributes or as items.
RECORDS = {
    "addict.addict": "Dict",
    "argparse": "Namespace",
    "easydict": "EasyDict",
    "fvcore.common.config": "CfgNode",
    "lightning.fabric.utilities.data": "AttributeDict",
    "lightning.pytorch.utilities.parsing": "AttributeDict",
    "lightning_fabric.utilities.data": "AttributeDict",
    "munch": "Munch",
    "pytorch_lightning.utilities.parsing": "AttributeDict",
    "types": "SimpleNamespace",
    "yacs.config": "CfgNode",
}
_DEFAULT_FACTORIES = (None, bool, dict, float, int, list, set, str, tuple, collections.OrderedDict, collections.Counter)


def _defaultdict(factory: Any = None) -> Any:
    require(any(factory is allowed for allowed in _DEFAULT_FACTORIES), "a defaultdict that calls a function")
    return collections.defaultdict(factory)


def _encode(text: str, encoding: str) -> bytes:
    """How protocol 2 writes bytes. Another encoding's name would import its codec."""
    require(type(text) is str and encoding == "latin1", "_codecs.encode")
    return text.encode(encoding)


def _tensor_subclass(rebuild: Any, kind: Any, arguments: Any, state: Any) -> Any:
    """torch's function hands `state` to whatever `rebuild` returns, which must not be one of NumPy's objects."""
    tensor = rebuild(*arguments)
    require(isinstance(tensor, torch.Tensor) and issubclass(kind, torch.Tensor), "an odd tensor")
    return torch._tensor._rebuild_from_type_v2(lambda: tensor, kind, (), state)


_NARROWED = {
    "collections.defaultdict": _defaultdict,
    "_codecs.encode": _encode,
    "torch._tensor._rebuild_from_type_v2": _tensor_subclass,
}


def _installed_class(module: str, name: str) -> type:
    """Never imports from the working folder, where a download may have left a module of that name."""
    package = module.partition(".")[0]
    if package not in sys.modules:
        spec = find_spec(package)
        origin = Path(spec.origin if spec and spec.origin else ".")
        folder = origin.parents[1] if origin.stem == "__init__" else origin.parent
        require(folder == Path(pickle.__file__).parent or is_installers_folder(folder), f"{module}.{name}")
    return getattr(import_module(module), name)


class Unpickler(pickle._Unpickler):
    """Python's own unpickler, with each instruction that calls or changes an object narrowed."""

    dispatch: ClassVar[dict[int, Any]] = dict(pickle._Unpickler.dispatch)  # type: ignore[misc,unused-ignore]
    stack: list[Any]
    metastack: list[list[Any]]

    def __init__(self, file: Any, **options: Any) -> None:
        super().__init__(file, **options)
        self.torch_names = {**restricted._get_allowed_globals(), **restricted._get_user_allowed_globals()}
        self.records: set[type] = set()

    def find_class(self, module: str, name: str) -> Any:
        import _compat_pickle as python_2

        module, name = python_2.NAME_MAPPING.get((module, name)) or (python_2.IMPORT_MAPPING.get(module, module), name)
        if module.partition(".")[0] == "numpy":
            from ._plain_arrays import find

            return find(module, name)
        if found := _NARROWED.get(f"{module}.{name}") or self.torch_names.get(f"{module}.{name}"):
            return found
        if name in CONSTRUCTORS.get(module, "").split():
            return _installed_class(module.partition(".")[0], name)
        require(RECORDS.get(module) == name, f"{module}.{name}")
        record = _installed_class(module, name)
        self.records.add(record)
        return record

    def load_reduce(self) -> None:
        function, arguments = self.stack[-2:]
        # Some config classes would go on to read a file, or to evaluate text, if they were given any.
        require(not (isinstance(function, type) and function in self.records and arguments), "a class with arguments")
        self.stock(pickle.REDUCE)

    def load_build(self) -> None:
        target, state = self.stack[-2:]
        kind = type(target)
        if kind.__module__.partition(".")[0] == "numpy":
            from ._plain_arrays import set_state

            set_state(target, state)
        elif kind is torch.Tensor:  # As torch 0.x saved one.
            target.set_(*state)
        elif kind in self.records or kind is collections.OrderedDict:
            self.fill(target, state)
        else:
            require(kind in self.torch_names.values() and not isinstance(target, type), f"changing a {kind.__name__}")
            return self.stock(pickle.BUILD)
        self.stack.pop()

    def fill(self, target: Any, state: Any) -> None:
        require(isinstance(state, dict) and _is_plain(state), "a record with odd attributes")
        if hasattr(type(target), "__setstate__"):
            type(target).__setstate__(target, state)
        else:
            vars(target).update(state)

    def load_setitem(self) -> None:
        self.check_items(self.stack[-3], self.stack[-2:-1])
        self.stock(pickle.SETITEM)

    def load_setitems(self) -> None:
        self.check_items(self.metastack[-1][-1], self.stack[::2])
        self.stock(pickle.SETITEMS)

    def check_items(self, target: Any, keys: list[Any]) -> None:
        require(isinstance(target, dict), "setting items of what is no dict")
        require(type(target) not in self.records or _is_plain(keys), "a record with odd attributes")

    def load_append(self) -> None:
        require(type(self.stack[-2]) in (list, collections.deque), "appending to what is no list")
        self.stock(pickle.APPEND)

    def load_appends(self) -> None:
        require(type(self.metastack[-1][-1]) in (list, collections.deque), "appending to what is no list")
        self.stock(pickle.APPENDS)

    def load_additems(self) -> None:
        require(type(self.metastack[-1][-1]) is set, "adding to what is no set")
        self.stock(pickle.ADDITEMS)

    def refuse(self) -> None:
        raise Refused("an instruction that data does not need")

    def stock(self, opcode: bytes) -> None:
        pickle._Unpickler.dispatch[opcode[0]](self)  # type: ignore[arg-type,unused-ignore]

    for _opcode, _load in {
        pickle.REDUCE: load_reduce,
        pickle.BUILD: load_build,
        pickle.SETITEM: load_setitem,
        pickle.SETITEMS: load_setitems,
        pickle.APPEND: load_append,
        pickle.APPENDS: load_appends,
        pickle.ADDITEMS: load_additems,
        **dict.fromkeys([pickle.INST, pickle.OBJ, pickle.EXT1, pickle.EXT2, pickle.EXT4, pickle.PERSID], refuse),
    }.items():
        dispatch[_opcode[0]] = _load


def _is_plain(names: Any) -> bool:
    """Setting one of these would change what kind of object a record is."""
    return not any(isinstance(name, str) and name in ("__class__", "__dict__", "__setstate__") for name in names)


def load(file: Any, **options: Any) -> Any:
    return Unpickler(file, **options).load()
