"""Prints, as JSON, what the examples on standard input give here, without the shim. Runs on Python 3.6.

python examples.py [PACKAGE ...]

The packages named are ones that an old PyG imports and no example calls. They are left empty, since they take minutes
to compile.
"""

import importlib
import json
import sys
import warnings
from importlib.machinery import ModuleSpec
from unittest.mock import MagicMock

MODULES = {"torch": "torch", "np": "numpy", "random": "random"}


class Placeholders:
    def find_spec(self, name, path=None, target=None):
        return ModuleSpec(name, self, is_package=True) if name.partition(".")[0] in sys.argv[1:] else None

    def create_module(self, spec):
        return MagicMock(name=spec.name)

    def exec_module(self, module):
        pass


def outcome(example):
    *statements, last = example.strip().splitlines()
    try:
        names = {name: importlib.import_module(module) for name, module in MODULES.items() if f"{name}." in example}
        exec("\n".join([*statements, f"result = {last}"]), names)
    except Exception as error:
        return {"raised": repr(error)}
    return {"raised": "it needs a placeholder"} if isinstance(names["result"], MagicMock) else repr(names["result"])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sys.meta_path.insert(0, Placeholders())
    print(json.dumps({"examples": {example: outcome(example) for example in json.load(sys.stdin)}}))
