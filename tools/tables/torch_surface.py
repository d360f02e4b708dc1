"""Prints, as JSON, the names of torch's most used modules. It runs in the recorded environment, on Python 3.7 or later.

`f()` says that the keywords of f are known, and `f(k)` that k is one of them.
"""

import importlib
import inspect
import json
import pkgutil
import sys

MODULES = """
    torch torch._six torch.amp torch.autograd torch.backends torch.backends.cuda torch.backends.cudnn torch.cuda
    torch.cuda.amp torch.distributed torch.distributions torch.fft torch.func torch.jit torch.linalg torch.nn
    torch.nn.functional torch.nn.init torch.nn.parallel torch.nn.utils torch.optim torch.optim.lr_scheduler
    torch.special torch.utils torch.utils.checkpoint torch.utils.data
""".split()


def keywords_of(value):
    """Returns None for compiled code, and for a callable that passes on any keyword."""
    function = value.__init__ if inspect.isclass(value) else value
    if not inspect.isfunction(function) or hasattr(function, "__wrapped__"):
        return None
    parameters = inspect.signature(function).parameters.values()
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return None
    return [parameter.name for parameter in parameters]


def names_in(module):
    names = {it.name for it in pkgutil.iter_modules(getattr(module, "__path__", []))}
    for name in dir(module):
        value = getattr(module, name, None)
        names.add(name)
        keywords = keywords_of(value)
        if keywords is not None:
            names.update(f"{name}({keyword})" for keyword in ["", *keywords])
    return sorted(name for name in names if not name.startswith("_") or name in ("_six", "_dynamo", "_inductor"))


found = {}
for module_name in MODULES:
    try:
        found[module_name] = names_in(importlib.import_module(module_name))
    except ImportError:
        continue
json.dump(found, sys.stdout)
