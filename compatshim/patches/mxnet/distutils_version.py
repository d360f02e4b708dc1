from __future__ import annotations

import builtins
from importlib.util import find_spec
from types import ModuleType, SimpleNamespace
from typing import Any

from compatshim import Changes, Patch
from compatshim.kit import release

#: They compare NumPy's version with a constant, and use distutils for nothing else.
IMPORTERS = ("mxnet.numpy_dispatch_protocol", "mxnet.numpy_op_fallback")


def import_for_mxnet(name: str, *args: Any, **kwargs: Any) -> Any:
    if name == "distutils.version":
        return SimpleNamespace(LooseVersion=release, StrictVersion=release)
    return builtins.__import__(name, *args, **kwargs)


class PrivateImports:
    """Gives one module its own `__import__`. A `distutils` in sys.modules would mislead other libraries' probes."""

    def __init__(self, spec: Any) -> None:
        self.spec, self.loader = spec, spec.loader

    def exec_module(self, module: ModuleType) -> None:
        self.spec.loader = module.__loader__ = self.loader
        vars(module)["__builtins__"] = {**vars(builtins), "__import__": import_for_mxnet}
        self.loader.exec_module(module)


def give_private_imports(spec: Any) -> bool:
    spec.loader = PrivateImports(spec)
    return True


def apply(changes: Changes, _: None) -> None:
    for name in IMPORTERS:
        changes.before_import(name, give_private_imports)


def distutils_is_gone(_: None) -> bool:
    return find_spec("distutils") is None  # setuptools carries a copy.


def reproduce() -> None:
    import mxnet as mx
    import numpy

    if hasattr(mx, "npx"):
        total = numpy.sum(mx.np.array([1.0, 2.0]))
        assert isinstance(total, mx.np.ndarray) and total.item() == 3


PATCH = Patch(
    "mxnet.distutils_version",
    fault="MXNet imports `distutils.version`, which Python 3.12 removed.",
    fix="The two MXNet modules that compare NumPy's version get a comparison of their own. `distutils` stays "
    "missing for other code.",
    remedy="Install setuptools, which carries a copy of distutils.",
    link="https://peps.python.org/pep-0632/",
    symptoms=[r"(?s)mxnet[/\\]\S+\.py.*No module named 'distutils"],
    early=True,
    probe=distutils_is_gone,
    apply=apply,
    reproducer=reproduce,
)
