"""python check_rows.py PACKAGE: prints each row that does not hold on the installed release."""

import contextlib
import inspect
import sys
import warnings

from compatshim.engine import catalogue, supplies


def look_up(row):
    """In a module of its own, like a program with no fallback: the shim hides names from a `try` in the caller's."""
    module, subject = row.module, row.subject.partition("(")[0]
    code = f"import {module}.{subject}" if row.kind == "module" else f"from {module} import {subject.split('.')[0]}"
    names = {"__name__": "program"}
    exec(code, names)
    return None if row.kind == "module" else eval(subject, names)


def fault_of(row, old_keywords):
    found = look_up(row)
    if row.kind in ("keyword", "positional"):
        parameters = inspect.signature(found).parameters
        successors = row.successor.split()[0].split(",")
        if row.kind == "positional":  # The first one stays in its place, whatever this release calls it.
            successors = [it for it in successors[1:] if f"{row.name}({it})" not in old_keywords]
        takes_any = any(it.kind is it.VAR_KEYWORD for it in parameters.values())
        if not takes_any and not set(successors) <= {*parameters, "-"}:
            return f"it takes {list(parameters)}"
    return None


def is_there(row):
    try:
        found = look_up(row)
        if not row.keyword:
            # A module of ours leads to its successor, which may lose the name only later.
            return not supplies.is_supplied(sys.modules[row.module])
        parameter = inspect.signature(found).parameters.get(row.keyword)
    except (AttributeError, ImportError, RuntimeError, ValueError):  # NumPy 1.26 raises the third for `Tester`.
        return False
    return parameter is not None and parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)


def faults(package):
    __import__(package)
    for patch in catalogue.own_patches(package, eras=False):
        old_keywords = {row.name for row in catalogue.rows_of(patch) if row.kind == "keyword"}
        for row in catalogue.rows_of(patch):
            if not row.is_due(package) or (row.kind == "method" and row.successor.startswith(".")):
                continue
            try:
                fault = fault_of(row, old_keywords)
            except Exception as error:
                # A callable is also listed at the addresses that it got later.
                is_too_early = isinstance(error, ModuleNotFoundError) and row.kind in ("keyword", "positional")
                fault = None if is_too_early else repr(error)
            if fault:
                yield f"{row.name}: {fault}"
    for row in catalogue.removed_rows(package):
        if row.is_due(package) and is_there(row):
            yield f"{row.name} is listed as removed, but is there"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with contextlib.redirect_stdout(sys.stderr):  # Some modules print as they are imported.
        lines = list(faults(sys.argv[1]))
    for line in lines:
        print(line)
