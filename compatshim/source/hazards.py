"""Finds the lines that name nothing missing, and still stop a run: CUDA, the launcher's flag and checkpoints."""

from __future__ import annotations

import ast
import re
from typing import Any, NamedTuple

from . import guards, syntax
from .uses import UseFinder

#: A file without any of these words has no hazard, and is not searched.
SIGNS = re.compile(rb"cuda|nccl|Trainer|_from_checkpoint|local_rank|\.(load|save)\(|from torch import")
#: A project with one of these lets the presence of a GPU decide, whatever its switches say. Only printing does not.
LOOKS_FOR_A_GPU = re.compile(
    rb"(?m)^(?!\s*(print|log)|\s*if [\w.]+\(\)( and not [\w.]+)?:\s*(print|log|warn))"
    rb".*cuda\.(is_available|device_count)"
)

CUDA, LOCAL_RANK, LOAD, OBJECT = "cuda", "local_rank", "load", "object"
LIGHTNING_LOAD = "lightning_load"

_CUDA_DEVICE = re.compile(r"cuda(:.*)?|torch\.cuda\.\w+Tensor|nccl")
_NEEDS_A_GPU = re.compile(
    r"torch\.cuda\.(\w+Tensor|set_device|current_device|synchronize|get_device_\w+|Stream|Event|current_stream"
    r"|reset_(peak|max)_\w+|mem_get_info)"
)
_CUDA_SWITCH = re.compile(r"--?((use|with)[-_]?(cuda|gpu)|cuda)")
_NO_CUDA_SWITCH = re.compile(r"--?((no|disable)[-_]?(cuda|gpu)|(use[-_]?)?cpu)")
_TAKES_A_DEVICE = {"to", "device", "type", "set_default_tensor_type", "set_default_device", "init_process_group"}
#: A condition with one of these words is taken to ask whether there is a GPU to use.
_ABOUT_THE_DEVICE = re.compile(r"cuda|gpu|cpu|device|distributed|world_size|rank|ddp", re.IGNORECASE)
_A_MODEL = re.compile(r"(^|_)(model|net|network|module|ema|generator|discriminator|encoder|decoder|criterion)$", re.I)
_KEEPS_THE_OBJECT = {"deepcopy", "half", "float", "cpu", "eval", "de_parallel"}
#: The kinds of node that can hold a hazard. Most nodes are leaves, and passing them over halves the time.
_BRANCHES = {it for it in vars(ast).values() if getattr(it, "_fields", None)} - {ast.Name, ast.Constant}


class Hazard(NamedTuple):
    line: int
    kind: str
    #: How the line reads, in short.
    name: str
    guarded: bool = False
    #: A command-line option whose default chooses CUDA.
    is_a_switch: bool = False
    #: For a checkpoint whose path the line spells out, its folder.
    folder: str = ""


def hazards_in(tree: ast.Module, names: UseFinder) -> list[Hazard]:
    """`names` has read the tree."""
    finder = _Finder(names)
    finder.block(tree.body, guarded=False)
    return sorted(set(finder.found))


class _Finder:
    def __init__(self, names: UseFinder) -> None:
        self.dotted = names.dotted
        self.found: list[Hazard] = []
        #: The last value of each variable, whatever its scope.
        self.values: dict[str, ast.expr] = {}

    def block(self, nodes: list[Any], guarded: bool) -> None:
        for node in nodes:
            if type(node) in _BRANCHES:
                self.visit(node, guarded)
            if type(node) is ast.If and isinstance(node.body[-1], ast.Return):
                guarded = guarded or _asks_about_the_device(node.test)

    def visit(self, node: Any, guarded: bool) -> None:
        if isinstance(node, (ast.If, ast.IfExp)):
            if isinstance(node, ast.If) and syntax.ends_the_program(node.body) and self.is_negated_test(node.test):
                self.add(node, CUDA, "torch.cuda.is_available()", guarded)
            guarded = guarded or _asks_about_the_device(node.test)
        elif isinstance(node, ast.Assert) and self.dotted(getattr(node.test, "func", None)).endswith(
            "cuda.is_available"
        ):
            self.add(node, CUDA, "torch.cuda.is_available()", guarded)
        elif isinstance(node, ast.Try):
            guard = guards.around_try(node.handlers)
            caught = guard and guard.catches and guard.catches & {"RuntimeError", "AssertionError", "Exception"}
            self.block(node.body, guarded or bool(caught))
            self.block([*node.handlers, *node.orelse, *node.finalbody], guarded)
            return
        elif isinstance(node, ast.Assign):
            self.on_assign(node, guarded)
        elif isinstance(node, ast.Call):
            self.on_call(node, guarded)
        elif isinstance(node, (ast.Attribute, ast.keyword)):
            self.on_name(node)
        for field in node._fields:
            value = getattr(node, field, None)
            if type(value) is list:
                self.block(value, guarded)
            elif type(value) in _BRANCHES:
                self.visit(value, guarded)

    def add(self, node: Any, kind: str, name: str, guarded: bool = False) -> None:
        self.found.append(Hazard(node.lineno, kind, name, guarded))

    def on_name(self, node: ast.Attribute | ast.keyword) -> None:
        name = node.attr if isinstance(node, ast.Attribute) else node.arg or ""
        if name in ("load_from_checkpoint", "resume_from_checkpoint"):
            self.add(node.value, LIGHTNING_LOAD, name)

    def on_assign(self, node: ast.Assign, guarded: bool) -> None:
        target = self.dotted(node.targets[0])
        self.values.update({self.dotted(it): node.value for it in getattr(node.targets[0], "elts", node.targets)})
        if re.search("device$|^dev$", target, re.IGNORECASE) and _names_cuda(node.value):
            self.add(node, CUDA, '"cuda"', guarded)
        elif re.fullmatch(r"torch\.cuda\.\w+Tensor", self.dotted(node.value)):
            self.add(node, CUDA, self.dotted(node.value), guarded)
        elif _A_MODEL.search(target.replace(".", "_")) and self.is_bare_load(node.value):
            self.add(node, OBJECT, target)

    def on_call(self, node: ast.Call, guarded: bool) -> None:
        called = self.dotted(node.func)
        method = getattr(node.func, "attr", called)
        keywords = {it.arg: it.value for it in node.keywords}
        devices = [keywords.get(name) for name in ("device", "map_location", "backend")]
        if method in _TAKES_A_DEVICE:
            devices += node.args[:1]
        if method == "add_argument":
            flags = list(map(syntax.string, node.args))
            if "--local_rank" in flags and "--local-rank" not in flags:
                is_required = getattr(keywords.get("required"), "value", False) is True
                self.add(node, LOCAL_RANK, "--local_rank", guarded=not is_required)
            if switch := _switch_that_chooses_cuda(flags, keywords):
                self.found.append(Hazard(node.lineno, CUDA, switch, is_a_switch=True))
            if any("device" in flag for flag in flags):
                devices.append(keywords.get("default"))
        if method == "cuda" and isinstance(node.func, ast.Attribute):
            self.add(node, CUDA, ".cuda()", guarded)
        elif _NEEDS_A_GPU.fullmatch(called) or (called.endswith("Trainer") and _asks_lightning_for_a_gpu(keywords)):
            self.add(node, CUDA, called, guarded)
        elif named := next(filter(None, map(_names_cuda, devices)), None):
            self.add(node, CUDA, '"nccl"' if named == "nccl" else '"cuda"', guarded)
        if self.is_bare_load(node):
            path = syntax.string(node.args[0]) if node.args else ""
            self.found.append(Hazard(node.lineno, LOAD, "torch.load", folder=path.rpartition("/")[0]))
        elif called == "torch.save" and node.args and (saved := self.object_in(node.args[0])):
            self.add(node, OBJECT, saved)

    def object_in(self, saved: ast.expr | None, depth: int = 0) -> str:
        """The name of a whole model or other object of the project's, as opposed to a state dict or plain data."""
        if saved is None or depth > 5:
            return ""
        name = self.dotted(saved)
        if name == "self":
            return name
        if _A_MODEL.search(name.replace(".", "_")) and "state_dict" not in ast.dump(self.values.get(name, saved)):
            return name
        parts: list[Any] = [self.values.get(name)]
        if isinstance(saved, (ast.Dict, ast.List, ast.Tuple)):
            parts = saved.values if isinstance(saved, ast.Dict) else saved.elts
        elif isinstance(saved, ast.Call):
            called = getattr(saved.func, "attr", None) or self.dotted(saved.func)
            is_a_class = called[:1].isupper() and not called.endswith(("Tensor", "Dict", "Namespace", "Path", "Node"))
            if is_a_class or called == "collate":
                return f"{called}()"
            if called in _KEEPS_THE_OBJECT:
                parts = [*saved.args, getattr(saved.func, "value", None)]
            elif called == "dict":
                parts = [it.value for it in saved.keywords]
        return next(filter(None, (self.object_in(part, depth + 1) for part in parts)), "")

    def is_bare_load(self, node: ast.expr) -> bool:
        if not isinstance(node, ast.Call) or self.dotted(node.func) != "torch.load":
            return False
        return {"weights_only", "pickle_module"}.isdisjoint(it.arg for it in node.keywords)

    def is_negated_test(self, test: ast.expr) -> bool:
        if not (isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not)):
            return False
        return self.dotted(getattr(test.operand, "func", None)).endswith("cuda.is_available")


def _switch_that_chooses_cuda(flags: list[str], keywords: dict[Any, ast.expr]) -> str | None:
    """A `--use_cuda` that is on by default, or a `--no_cuda` that is not."""
    is_on = syntax.string(keywords.get("action")) == "store_false"
    is_on = is_on or getattr(keywords.get("default"), "value", None) == 1
    return next(filter((_CUDA_SWITCH if is_on else _NO_CUDA_SWITCH).fullmatch, flags), None)


def _asks_lightning_for_a_gpu(keywords: dict[Any, ast.expr]) -> bool:
    gpus = keywords.get("gpus")
    has_a_count = isinstance(gpus, ast.Constant) and gpus.value not in (None, 0)
    return has_a_count or syntax.string(keywords.get("accelerator")) in ("gpu", "cuda")


def _names_cuda(node: Any) -> str:
    """Also the start of f"cuda:{n}", "cuda:%d" % n and "cuda:{}".format(n)."""
    if isinstance(node, ast.JoinedStr) and node.values:
        node = node.values[0]
    elif isinstance(node, ast.BinOp):
        node = node.left
    elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "format":
        node = node.func.value  # type: ignore[attr-defined]
    return syntax.string(node) if _CUDA_DEVICE.fullmatch(syntax.string(node)) else ""


def _asks_about_the_device(test: ast.expr) -> bool:
    words = (getattr(node, "id", None) or getattr(node, "attr", None) or syntax.string(node) for node in ast.walk(test))
    return any(map(_ABOUT_THE_DEVICE.search, words))
