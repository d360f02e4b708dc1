"""Finds out which of some old forms the installed releases have, without the shim.

    python forms.py FORMS.json OUTPUT.json

It runs inside a recorded environment, so it stands alone and keeps to Python 3.7. Each form is [module, kind, subject,
successor], and each answer is true, false, or null where it cannot be told.
"""

import importlib
import inspect
import json
import sys
import warnings


def imported(name):
    """None if the release has no such module. Any other failure is raised."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if f"{name}.".startswith(f"{error.name}."):
            return None
        raise


def is_decorated(function):
    """A decorator may take more than the signature shows."""
    return hasattr(function.__init__ if isinstance(function, type) else function, "__wrapped__")


def takes_keyword(function, keyword):
    parameters = inspect.signature(function).parameters
    if keyword in parameters:
        return True
    if any(it.kind is it.VAR_KEYWORD for it in parameters.values()):
        return None
    if not is_decorated(function):
        return False
    required = [None for it in parameters.values() if it.default is it.empty and it.kind < it.VAR_POSITIONAL]
    try:
        function(*required, **{keyword: None})
    except Exception as error:  # With such arguments, the call does not get far.
        return False if f"unexpected keyword argument '{keyword}'" in str(error) else None
    return True


def takes_by_position(function, names):
    parameters = inspect.signature(function).parameters
    is_positional = names[-1] in parameters and parameters[names[-1]].kind is not inspect.Parameter.KEYWORD_ONLY
    return is_positional or (None if is_decorated(function) else False)


def has(module, kind, subject, successor):
    if kind == "module":
        return imported(f"{module}.{subject}") is not None
    path, _, keyword = subject.rstrip(")").partition("(")
    *owners, name = path.split(".")
    owner = imported(module)
    for part in owners:
        owner = getattr(owner, part, None)
    if owner is None or not hasattr(owner, name):
        # A callable that is elsewhere says nothing about its arguments, nor a class about its methods.
        return False if kind == "name" or (kind == "method" and owner is not None) else None
    if kind == "keyword":
        return takes_keyword(getattr(owner, name), keyword)
    return kind != "positional" or takes_by_position(getattr(owner, name), successor.split(","))


def answer(form):
    try:
        return has(*form)
    except Exception:
        return None


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with open(sys.argv[1]) as forms, open(sys.argv[2], "w") as output:
        json.dump([answer(form) for form in json.load(forms)], output)
