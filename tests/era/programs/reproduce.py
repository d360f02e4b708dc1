"""Prints, as JSON, what each behaviour's example gives today, and on the last day of its eras."""

import contextlib
import gc
import importlib
import json
import multiprocessing
import os
import traceback
import warnings

import compatshim
from compatshim.era.compiler import behaviours

NEED_DEFAULT_PATCHES = "python.era.names_of_the_time", "torch.era.torchscript_warning"


def value_of(behaviour):
    try:
        return behaviour.run_example()
    except compatshim.Unavailable:
        raise
    except Exception:
        return traceback.format_exc()


def report(era, group, pipe):
    if era:
        compatshim.set_era(era)
    found = {}
    for behaviour in group:
        with contextlib.suppress(compatshim.Unavailable):
            found[behaviour.id] = {"old" if era else "today": value_of(behaviour)}
    for entry in compatshim.status() if era else ():
        found.get(entry.id, {})["state"] = entry.state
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


def outcomes_of(chosen):
    groups = {}
    for behaviour in chosen:
        groups.setdefault(behaviour.trial_variables()["COMPATSHIM_ERA"], []).append(behaviour)
    outcomes = in_a_fork("", chosen)
    for era, group in groups.items():
        for id, found in in_a_fork(era, group).items():
            outcomes[id].update(found)
    return outcomes


def main():
    warnings.simplefilter("ignore")
    for name in [*(it.package for it in behaviours()), "scipy.stats"]:
        with contextlib.suppress(ModuleNotFoundError):
            importlib.import_module(name)
    gc.freeze()
    outcomes = outcomes_of([it for it in behaviours() if it.id in NEED_DEFAULT_PATCHES])
    # Some default patches would give the old value too.
    compatshim.disable(*(it.id for it in compatshim.status() if it.state == "applied" and ".era." not in it.id))
    outcomes.update(outcomes_of([it for it in behaviours() if it.id not in NEED_DEFAULT_PATCHES]))
    print(json.dumps(outcomes))


main()
