"""Imports every module of one installed package, and writes down what it offers.

    python surface.py PACKAGE EARLIER_NAMES.json OUTPUT.json

It runs inside the recorded environment, so it stands alone and keeps to Python 3.7. The output has

    modules   {module: {name: index into objects}}
    broken    modules that exist but did not import, about which nothing is known
    objects   one description for each distinct object
"""

import ast
import importlib
import importlib.machinery
import importlib.util
import inspect
import json
import os
import re
import sys
import types
import warnings
from unittest import mock

#: Test suites, programs, GUI back ends and compilers: dear or unsafe to import, and not what research code names.
SKIPPED = re.compile(
    r"\.(tests?|conftest|setup\w*|__\w+__|_build_utils|_pyinstaller|_?examples?|benchmarks?|demos|cli|app|print_\w+)(\.|$)"
    r"|^numpy\.(distutils|f2py)\.|^scipy\._(lib|external)\.array_api|^sklearn\.externals\.\w+\."
    r"|^matplotlib\.(backends\.(?!backend_(agg|pdf|svg)$)|sphinxext|testing\.)|^skimage\.(viewer\.|io\._plugins\.)"
    r"|^torch\.(_inductor|_dynamo|_export|_functorch|_refs|_prims|_decomp|_numpy|_higher_order_ops|_subclasses|_lazy"
    r"|_vendor|_native|testing\._internal|onnx\._internal|fx\.(experimental|passes)|utils\.(benchmark|hipify"
    r"|model_dump|bottleneck|_sympy)|distributed\.(_\w+|elastic|checkpoint|fsdp|tensor|pipelining|algorithms|rpc))\."
    r"|^torch_geometric\.(graphgym|contrib|llm|distributed)\.|^lightning\.(data|store)"
    r"|^transformers\.(commands|integrations\.|kernels|quantizers\.|pipelines\.)|^transformers\..*_(tf|flax)_"
    r"|^transformers\.models\.(?!(auto|albert|bart|bert|clip|distilbert|gpt2|llama|roberta|t5|vit|xlnet)(\.|$))"
)
#: Old PyG imports these compiled packages, but calls nothing in them while it is imported.
STOOD_IN_FOR = {
    r"1\.": ("torch_scatter", "torch_sparse", "torch_cluster", "torch_spline_conv"),
    r"2\.[012]\.": ("torch_scatter", "torch_sparse"),
}
ADVICE = re.compile(
    r"(?i)(?:\buse|in favou?r of|replaced (?:by|with)|renamed(?: to)?|moved to)\s+(?:the\s+)?(?::\w+:)?[`'\"~]*"
    r"(?:(?<=[`'\"~])([A-Za-z_][\w.]*\w)|([A-Za-z_]\w*[._][\w.]*\w))"
)


class StandIns:
    def __init__(self, packages):
        self.packages = packages

    def find_spec(self, name, path=None, target=None):
        if name.partition(".")[0] in self.packages:
            return importlib.machinery.ModuleSpec(name, self, is_package=True)

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        def stand_in(name):
            if name.startswith("__"):
                raise AttributeError(name)
            return type(name, (), {"__module__": module.__name__}) if name[0].isupper() else mock.Mock()

        module.__getattr__, module.__version__ = stand_in, "9"


def module_names(name, folders):
    """Every module below these folders, found without importing."""
    for folder in folders:
        for entry in sorted(os.listdir(folder)):
            path, child = os.path.join(folder, entry), name + "." + entry.partition(".")[0]
            if os.path.isdir(path) and entry.isidentifier() and entry != "__pycache__":
                below = list(module_names(child, [path]))
                if below or os.path.exists(os.path.join(path, "__init__.py")):
                    yield from [child, *below]
            elif entry.endswith((".py", ".so")) and not entry.startswith(("__init__", "lib")) and "-" not in child:
                yield child


def attribute(value, name):
    try:
        return getattr(value, name, None)
    except Exception:
        return None


def layers(function):
    """The function, then each function that it wraps."""
    found = [function]
    while len(found) < 8 and inspect.isroutine(attribute(found[-1], "__wrapped__")):
        found.append(found[-1].__wrapped__)
    return found


def words_of(code):
    """The names and short constants that code uses. They outlast reformatting, and a change of Python."""
    words = set(code.co_names + code.co_varnames + code.co_freevars + code.co_cellvars)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            words |= words_of(constant)
        elif isinstance(constant, (int, float, str)) and len(str(constant)) < 20 and "<" not in str(constant):
            words.add(str(constant))
    return words - {".0"}


def literal(value):
    """The value's text if it is plain data, else None."""
    if type(value) not in (bool, int, float, str, bytes, tuple, list, dict, type(None)):
        return None
    try:
        if hasattr(value, "__len__") and len(value) > 300:
            return None
        text = repr(value)
        return text if len(text) < 300 and ast.literal_eval(text) == value else None
    except Exception:
        return None


def parameters_of(function):
    """[name, kind, default]; kind is inspect's number, and default is "" where there is none."""
    if type(function).__name__ == "fused_cython_function":  # Asking crashes old Cython.
        return None
    try:
        parameters = inspect.signature(function).parameters.values()
    except Exception:
        return None
    return [[p.name, int(p.kind), "" if p.default is p.empty else literal(p.default) or "?"] for p in parameters]


def decorator_settings(function):
    """The plain data in each decorator that may warn. That is where a library lists the keywords that it renames."""
    found = []
    for layer in layers(function)[:-1]:
        code = attribute(layer, "__code__")
        if code and any("warn" in word.lower() or "deprecat" in word for word in code.co_names + code.co_freevars):
            settings = {}
            for name, cell in zip(code.co_freevars, attribute(layer, "__closure__") or ()):
                value = attribute(cell, "cell_contents")
                settings.update(attribute(value, "__dict__") or {} if name == "self" else {name: value})
            found.append({name: literal(value) for name, value in settings.items() if literal(value)})
    return found


def advice_in(text):
    """The name that a deprecation notice points to."""
    start = re.search(r"(?i)deprecated", text)
    match = start and ADVICE.search(text[start.start() : start.start() + 350])
    return match and (match.group(1) or match.group(2))


class Recorder:
    def __init__(self, package):
        self.package = package
        self.objects, self.indices, self.kept_alive = [], {}, []

    def index(self, value):
        if id(value) not in self.indices:
            self.indices[id(value)] = len(self.objects)
            self.kept_alive.append(value)
            description = {}
            self.objects.append(description)
            try:
                description.update((key, fact) for key, fact in self.describe(value) if fact is not None)
            except Exception:
                description.setdefault("kind", "object")
        return self.indices[id(value)]

    def describe(self, value):
        if literal(value):
            yield from [("kind", "literal"), ("value", literal(value))]
            return
        if isinstance(value, types.ModuleType):
            yield from [("kind", "module"), ("home", value.__name__)]
            return
        kind = "class" if isinstance(value, type) else "function" if callable(value) else "object"
        if isinstance(value, (staticmethod, classmethod)):
            kind, value = type(value).__name__, value.__func__
        elif isinstance(value, property):
            kind, value = "property", value.fget
        yield "kind", kind
        yield "type", type(value).__name__
        home, name, doc = (attribute(value, key) for key in ("__module__", "__name__", "__doc__"))
        home = home if isinstance(home, str) else ""
        yield from [("home", home), ("name", name if isinstance(name, str) else None)]
        doc = doc if isinstance(doc, str) and kind != "object" else ""
        yield "advice", advice_in(doc[:700])
        if kind == "class":
            yield "bases", [self.index(base) for base in value.__mro__[1:-1]]
            members = [it for it in vars(value).items() if not it[0].startswith("__") or it[0] in SPECIAL]
            yield "members", {name: self.index(member) for name, member in members}
        elif kind != "object" and (not home or home.startswith((self.package, "lightning"))):
            code = attribute(layers(value)[-1], "__code__")
            has_body = isinstance(code, types.CodeType) and not code.co_filename.endswith(".pyx")
            yield "words", sorted(words_of(code) if has_body else set(re.findall(r"\w+", doc[:1500])))
            yield "parameters", parameters_of(value)
            yield "decorators", decorator_settings(value) or None

    def names_in(self, module, earlier):
        names = {name: value for name, value in list(vars(module).items()) if not name.startswith("__")}
        # A module's __getattr__ may serve names that it does not list.
        for name in sorted({*earlier, *dir(module), *map(str, attribute(module, "__all__") or ())} - set(names)):
            if not name.startswith("__") and not is_skipped_export(module, name):
                try:
                    names[name] = getattr(module, name)
                except Exception:
                    pass
            elif not name.startswith("__"):
                names[name] = NOT_LOADED
        return {name: self.index(value) for name, value in names.items()}


SPECIAL = ("__init__", "__call__", "__getattr__")
NOT_LOADED = object()


def is_skipped_export(module, name):
    """transformers loads a model's module when one of its names is asked for."""
    source = vars(module).get("_class_to_module", {}).get(name)
    return bool(source and SKIPPED.search(module.__name__ + "." + source))


def main(package, earlier_path, output_path):
    warnings.simplefilter("ignore")
    for releases, compiled in STOOD_IN_FOR.items() if package == "torch_geometric" else ():
        if re.search("__version__ = '" + releases, source_of(package)):
            sys.meta_path.append(StandIns(compiled))
            os.environ["PYTORCH_JIT"] = "0"  # TorchScript would compile the stand-ins.
    with open(earlier_path) as file:
        earlier = json.load(file)
    top = importlib.import_module(package)
    loaded, broken = {package: top}, []
    on_disk = list(module_names(package, top.__path__))
    for name in on_disk + sorted(set(earlier) - set(on_disk) - {package}):
        try:
            if SKIPPED.search(name):
                raise ImportError(name)
            loaded[name] = importlib.import_module(name)
        except BaseException:
            if name in on_disk:
                broken.append(name)
    recorder = Recorder(package)
    modules = {name: recorder.names_in(module, earlier.get(name, ())) for name, module in loaded.items()}
    exported = {name: attribute(module, "__all__") for name, module in loaded.items()}
    surface = {
        "modules": modules,
        "exported": {name: list(map(str, names)) for name, names in exported.items() if names is not None},
        "packages": [name for name, module in loaded.items() if "__path__" in vars(module)],
        "broken": broken,
        "objects": recorder.objects,
    }
    with open(output_path, "w") as file:
        file.write(json.dumps(surface))


def source_of(package):
    with open(importlib.util.find_spec(package).origin) as file:
        return file.read()


if __name__ == "__main__":
    main(*sys.argv[1:])
