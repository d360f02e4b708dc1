"""Runs one kind of trial for each given patch, each in a fork of this process, and prints the outcomes as JSON.

Forking after `import torch` keeps a catalogue's worth of trials to seconds.
"""

import contextlib
import importlib
import json
import os
import sys
import tempfile
import traceback
import types


def declaration(id):
    from compatshim.engine import lifecycle

    return next(patch for patch in lifecycle.patches() if patch.id == id)


def reproduce(id):
    import compatshim

    try:
        declaration(id).reproducer()
    except compatshim.Unavailable as missing:
        return {"unavailable": str(missing)}
    return {"state": next(it.state for it in compatshim.status() if it.id == id)}


def stock(id, target):
    return reproduce(id)


def shim_first(id, target):
    return reproduce(id)


def target_first(id, target):
    # Some targets cannot be imported at all without the shim.
    if target and "error" not in in_fork(lambda: importlib.import_module(target) and {}):
        importlib.import_module(target)
    import compatshim

    compatshim.enable(id)
    compatshim.enable(id)
    return reproduce(id)


def undo(id, target):
    import compatshim

    if target:
        importlib.import_module(target)
    with contextlib.suppress(compatshim.Unavailable):
        declaration(id).reproducer()  # Loads whatever the patch and the target load lazily.
    compatshim.disable(id)
    before = snapshot(target.partition(".")[0] if target else None)
    for _ in range(2):
        compatshim.enable(id)
        compatshim.enable(id)
        compatshim.disable(id)
    changed = [
        f"{owner.__name__}.{name}"
        for owner, held in before
        for name in {*held, *vars(owner)}
        if held.get(name, before) is not vars(owner).get(name, before) and name != "__warningregistry__"
    ]
    return {"changed": changed}


def snapshot(package):
    modules = [
        module
        for name, module in list(sys.modules.items())
        if isinstance(module, types.ModuleType)
        and not name.startswith(("compatshim", "__main__"))
        and package in (None, name.partition(".")[0])
    ]
    classes = {value for module in modules for value in list(vars(module).values()) if issubclass(type(value), type)}
    return [(owner, dict(vars(owner))) for owner in (*modules, *classes)]


def in_fork(trial):
    with tempfile.TemporaryFile("w+") as answer:
        if not (child := os.fork()):
            os.dup2(2, 1)
            try:
                outcome = trial()
            except BaseException:
                outcome = {"error": traceback.format_exc()}
            json.dump(outcome, answer)
            answer.flush()
            os._exit(0)
        status = os.waitpid(child, 0)[1]
        answer.seek(0)
        return {"error": f"died with wait status {status}"} if status else json.load(answer)


if __name__ == "__main__":
    trial, preload, targets = globals()[sys.argv[1]], sys.argv[2], json.loads(sys.argv[3])
    if trial in (shim_first, undo):
        importlib.import_module("compatshim")
    if preload:
        importlib.import_module(preload)
    print(json.dumps({id: in_fork(lambda id=id: trial(id, targets[id])) for id in targets}))
