"""Runs one kind of trial for each given patch, each in a fork of this process, and prints the outcomes as JSON.

Forking after the imports of torch and of each target keeps a catalogue's worth of trials to seconds.
"""

import contextlib
import functools
import importlib
import importlib.util
import json
import os
import sys
import tempfile
import traceback
import types


def declaration(id):
    from compatshim.engine.catalogue import own_module

    return own_module(id).PATCH


def reproduce(id):
    import compatshim
    from compatshim.engine import lifecycle, state

    try:
        declaration(id).reproducer()
    except compatshim.Unavailable as missing:
        return {"unavailable": str(missing)}
    lifecycle.register([declaration(id)])
    return {"state": state.records[id].state}


def stock(id, target):
    return reproduce(id)


def shim_first(id, target):
    return reproduce(id)


def target_first(id, target):
    import compatshim

    compatshim.enable(id)
    compatshim.enable(id)
    return reproduce(id)


def undo(id, target):
    import compatshim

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


def on_one_target(trial, target, ids):
    """Raises if the target cannot be imported; some cannot be without the shim."""
    if target:
        importlib.import_module(target)
    return {id: in_fork(lambda id=id: trial(id, target)) for id in ids}


def main(trial, preload, targets):
    if trial in (shim_first, undo):
        importlib.import_module("compatshim")
    if preload:
        importlib.import_module(preload)
        if importlib.util.find_spec("torch._dynamo"):  # Building any optimizer imports it.
            importlib.import_module("torch._dynamo")
    outcomes = {}
    for target in sorted(set(targets.values())):
        ids = [id for id in targets if targets[id] == target]
        found = in_fork(functools.partial(on_one_target, trial, target, ids))
        outcomes.update(on_one_target(trial, "", ids) if "error" in found else found)
    print(json.dumps(outcomes))


if __name__ == "__main__":
    main(globals()[sys.argv[1]], sys.argv[2], json.loads(sys.argv[3]))
