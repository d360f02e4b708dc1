"""Prints, as JSON, everything about the patched objects that a program can observe to differ with the shim on.

It finds those objects by comparing namespaces, so a new patch needs no entry here.
"""

import copy
import importlib
import importlib.util
import inspect
import json
import pickle
import re
import sys
import types
import typing
import warnings

import compatshim
from compatshim.engine import lifecycle

ABSENT = object()
JUNK = object()
FUNCTION_ATTRIBUTES = "name qualname module doc code defaults kwdefaults wrapped self"
QUESTIONS = {
    "type": lambda it: type(it).__name__,
    "kind": lambda it: [test(it) for test in (inspect.isfunction, inspect.isbuiltin, inspect.isclass, callable)],
    "repr": repr,
    "dir": dir,
    "vars": lambda it: sorted(vars(it)),
    "hints": typing.get_type_hints,
    "signature": inspect.signature,
    "argspec": inspect.getfullargspec,
    "source file": inspect.getsourcefile,
    "pickle": lambda it: pickle.loads(pickle.dumps(it)) == it,
    "copy": lambda it: copy.deepcopy(it) == it,
    "a call without arguments": lambda it: it() and None,
    "a call with a wrong keyword": lambda it: it(JUNK, no_such_keyword=JUNK) and None,
    "a call with too many arguments": lambda it: it(*[JUNK] * 40) and None,
    **{name: lambda it, name=name: getattr(it, f"__{name}__") for name in FUNCTION_ATTRIBUTES.split()},
}


def answer(question, *subject):
    try:
        return re.sub(r" at 0x\w+", "", repr(question(*subject)))
    except (Exception, SystemExit) as error:
        return type(error).__name__


def import_targets():
    for patch in lifecycle.patches():
        # torch's builder of extensions imports setuptools, which some stacks lack on purpose.
        package = "setuptools" if patch.target == "torch.utils.cpp_extension" else patch.target.partition(".")[0]
        if patch.target != "python" and all(map(importlib.util.find_spec, [patch.target.partition(".")[0], package])):
            importlib.import_module(patch.target)


def owners():
    """The loaded modules, and their classes."""
    modules = {name: it for name, it in sys.modules.copy().items() if isinstance(it, types.ModuleType)}
    modules = {name: it for name, it in modules.items() if not name.startswith(("compatshim", "__main__"))}
    classes = {it for module in modules.values() for it in vars(module).copy().values() if issubclass(type(it), type)}
    return [*modules.items(), *((f"{it.__module__}.{it.__qualname__}", it) for it in classes)]


def relations(owner):
    if isinstance(owner, type):
        subclasses = [it for it in type.__subclasses__(owner) if "compatshim" not in str(it.__module__)]
        return owner.__bases__, owner.__mro__, type(owner), subclasses
    return type(owner).__name__, list(vars(owner).get("__all__") or ())


def touched():
    """(label, owner, names) for each namespace that differs, and the labels whose class relations differ."""
    everyone = owners()
    with_shim = [(dict(vars(owner)), relations(owner)) for _, owner in everyone]
    namespaces, relatives = [], []
    with compatshim.disabled("*"):
        for (label, owner), (held, related) in zip(everyone, with_shim):
            names = [
                name for name in {*held, *vars(owner)} if held.get(name, ABSENT) is not vars(owner).get(name, ABSENT)
            ]
            if names:
                namespaces.append((label, owner, sorted(names)))
            if relations(owner) != related:
                relatives.append(label)
    return namespaces, relatives


def guarded_import(module, name):
    """What ported code does."""
    found = {}
    exec(f"try:\n    from {module} import {name} as it\nexcept ImportError:\n    it = None", found)
    return found["it"] is not None


def supplied_names():
    from compatshim.engine import catalogue

    rows = [row for patch in lifecycle.patches() if hasattr(patch, "rows") for row in catalogue.rows_of(patch)]
    return [row for row in rows if row.kind in ("name", "module") and row.module in sys.modules]


def observe(namespaces, rows):
    seen = {}
    for label, owner, names in namespaces:
        if isinstance(owner, type):
            seen[f"{label}: signature"] = answer(inspect.signature, owner)
        else:
            seen[f"{label}: dir"] = answer(dir, owner)
        for name in names:
            if name in ("__getattr__", "__dir__", "__all__") and not isinstance(owner, type):
                continue  # These carry the supplied names, which are asked for below.
            it = getattr(owner, name, ABSENT)
            seen[f"{label}.{name}: exists"] = it is not ABSENT
            for title, question in QUESTIONS.items() if it is not ABSENT else ():
                seen[f"{label}.{name}: {title}"] = answer(question, it)
    for row in rows:
        seen[f"{row.name}: exists"] = answer(lambda row=row: hasattr(sys.modules[row.module], row.subject))
        seen[f"{row.name}: guarded import"] = answer(guarded_import, row.module, row.subject)
        if row.kind == "module":
            seen[f"{row.name}: spec"] = answer(lambda row=row: importlib.util.find_spec(row.name) is not None)
    return seen


def pickles_that_name_us(namespaces, rows):
    used = [(sys.modules[row.module], row.subject) for row in rows if "compatshim" in row.successor]
    used += [(owner, name) for _, owner, names in namespaces for name in names if name[:2] != "__"]
    saved = {
        f"{owner.__name__}.{name}": answer(lambda o=owner, n=name: pickle.dumps(getattr(o, n))) for owner, name in used
    }
    return [label for label, data in saved.items() if "compatshim" in data]


def main():
    warnings.simplefilter("ignore")
    import_targets()
    namespaces, relatives = touched()
    rows = supplied_names()
    observe(namespaces, rows)  # Asking may make a library import and cache things.
    with_shim = observe(namespaces, rows)
    with compatshim.disabled("*"):
        without = observe(namespaces, rows)
    differences = [
        f"{key} is {str(with_shim.get(key))[:150]}, not {str(without.get(key))[:150]}"
        for key in sorted({*with_shim, *without})
        if with_shim.get(key) != without.get(key)
    ]
    report = {"observations": len(without), "differences": differences, "relations": relatives}
    print("\n" + json.dumps({**report, "pickles": pickles_that_name_us(namespaces, rows)}))


if __name__ == "__main__":
    main()
