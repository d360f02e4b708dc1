"""Records the parameters of the callables at the given "module:name" addresses, where this release has them."""

import importlib
import inspect
import json
import sys


def parameters(address):
    module, _, name = address.partition(":")
    try:
        signature = inspect.signature(read(module, name))
    except Exception:
        return None
    return [[it.name, int(it.kind), it.default is it.empty] for it in signature.parameters.values()]


def read(module, name):
    return getattr(importlib.import_module(module), name)


if __name__ == "__main__":
    print(json.dumps({address: parameters(address) for address in sys.argv[1:]}))
