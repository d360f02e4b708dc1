"""Prints, as JSON, the signatures of the installed packages' public callables. Runs on Python 3.7.

A signature is the positional parameters with their defaults, and the names of all parameters.
"""

import contextlib
import importlib
import inspect
import json
import warnings

MODULES = """
torch.nn torch.nn.functional torch.nn.init torch.nn.utils torch.nn.utils.rnn torch.nn.parallel torch.optim
torch.optim.lr_scheduler torch.utils.data torch.utils.checkpoint torch.autograd torch.distributions torch.distributed
torch.onnx torch.hub torch.cuda.amp torch.utils.cpp_extension torch torchvision.transforms torchvision.ops
torchvision.transforms.functional torchvision.utils torchvision.datasets torchvision.datasets.utils torchvision.models
torchvision.models.detection torchvision.models.detection.backbone_utils torchvision.models.detection.rpn torchvision.io
numpy numpy.linalg scipy.stats scipy.signal scipy.ndimage scipy.sparse scipy.sparse.linalg scipy.linalg scipy.spatial
scipy.spatial.distance scipy.interpolate scipy.optimize scipy.io pandas PIL.Image PIL.ImageOps PIL.ImageDraw
""".split()


def public(owner):
    for name in dir(owner):
        with contextlib.suppress(Exception):  # Looking a name up may import what is not installed.
            if not name.startswith("_") or name == "__init__":
                yield name, getattr(owner, name)


def callables(module):
    for name, value in public(module):
        if not callable(value) or not str(getattr(value, "__module__", "")).startswith(
            module.__name__.partition(".")[0]
        ):
            continue
        if not isinstance(value, type):
            yield name, value
        elif module.__name__ != "torch" or name == "Tensor":
            for method, function in public(value):
                if inspect.isfunction(function) and (method in vars(value) or name in ("DataFrame", "Series")):
                    yield f"{name}.{method}", function


def signatures():
    for module in MODULES:
        with contextlib.suppress(ImportError):
            for path, function in callables(importlib.import_module(module)):
                with contextlib.suppress(TypeError, ValueError, RuntimeError):  # Compiled ones have no signature.
                    parameters = inspect.signature(function).parameters.values()
                    positional = {it.name: repr(it.default) for it in parameters if it.kind < it.VAR_POSITIONAL}
                    yield f"{module}:{path}", (positional, [it.name for it in parameters])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps(dict(signatures())))
