"""python look_around.py PACKAGE stock|shim: prints what a careful program learns at each place that has a row."""

import importlib
import sys
import warnings
from pathlib import Path

PATCHES = Path(__file__).resolve().parents[2] / "compatshim" / "patches"
ABSENT = object()


def subjects_by_module(package):
    """Read without compatshim, which is not to be imported in the stock run."""
    found = {}
    for file in sorted((PATCHES / package).glob("*.rows")):
        for line in file.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                subjects = found.setdefault(line.strip("[]"), set())
            elif line and not line.startswith("#"):
                subjects.add(line.split()[1].partition("(")[0])
    return found


def guarded_import(name):
    try:
        return importlib.import_module(name)
    except (ImportError, NameError):  # The second where it needs a package that is absent.
        return None


def starred(module):
    names = {}
    try:
        exec(f"from {module} import *", names)
    except (AttributeError, ImportError, RuntimeError) as error:
        return type(error).__name__
    return sorted(names)


def described(module, subject):
    """With the library's warnings, since it may serve the name through its own `__getattr__`."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        found = module
        for name in subject.split("."):
            try:
                found = getattr(found, name, ABSENT)
            except (ImportError, RuntimeError):  # How some libraries say that a name is gone.
                return "refused"
    try:
        facts = [str(getattr(found, name, "")) for name in ("__module__", "__qualname__")]
    except ImportError:  # PyG's placeholder for a package that is absent.
        facts = []
    return "absent" if found is ABSENT else (type(found).__name__, facts, [it.category.__name__ for it in caught])


def main(package, which):
    warnings.simplefilter("ignore")
    # PyG and timm do not import on the newest torch without these.
    if which == "shim" or package in ("torch_geometric", "timm"):
        import compatshim

        if which == "stock":
            compatshim.disable(f"{package}.*")
    for name, subjects in subjects_by_module(package).items():
        module = guarded_import(name)
        print(name, module is not None)
        if module is not None:
            for subject in sorted(subjects):
                print(name, subject, described(module, subject))
            print(name, "lists", [it for it in dir(module) if it != "__warningregistry__"])
            if not name.startswith("transformers") or name.endswith("utils"):  # Else it would load every model.
                print(name, "exports", starred(name))


if __name__ == "__main__":
    main(*sys.argv[1:])
