"""Prints, as JSON, what each behaviour's example gives today, and on the last day of its eras."""

import contextlib
import importlib
import json
import multiprocessing
import os
import warnings

import compatshim
from compatshim.era.compiler import behaviours

NEEDS_DEFAULT_PATCHES = "python.era.names_of_the_time"


def value_of(behaviour):
    try:
        return behaviour.run_example()
    except compatshim.Unavailable:
        raise
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def report(era, group, pipe):
    if era:
        compatshim.set_era(era)
    found = {}
    defaults = [it.id for it in compatshim.status() if it.state == "applied" and ".era." not in it.id]
    for behaviour in sorted(group, key=lambda it: it.id != NEEDS_DEFAULT_PATCHES):
        while defaults and behaviour.id != NEEDS_DEFAULT_PATCHES:  # Some would give the old value too.
            compatshim.disable(defaults.pop())
        with contextlib.suppress(compatshim.Unavailable):
            found[behaviour.id] = {"old" if era else "today": value_of(behaviour)}
            if era:
                found[behaviour.id]["state"] = next(it.state for it in compatshim.status() if it.id == behaviour.id)
    pipe.send(found)


def in_a_fork(era, group):
    ours, theirs = multiprocessing.Pipe()
    if not (child := os.fork()):
        report(era, group, theirs)
        os._exit(0)
    theirs.close()
    found = ours.recv()
    os.waitpid(child, 0)
    return found


def main():
    warnings.simplefilter("ignore")
    groups = {}
    for behaviour in behaviours():
        groups.setdefault(behaviour.trial_variables()["COMPATSHIM_ERA"], []).append(behaviour)
        with contextlib.suppress(ModuleNotFoundError):
            importlib.import_module(behaviour.package)
    outcomes = in_a_fork("", behaviours())
    for era, group in groups.items():
        for id, found in in_a_fork(era, group).items():
            outcomes[id].update(found)
    print(json.dumps(outcomes))


main()
