"""Who is calling, and whether that code can do without the shim.

A caller that has its own fallback must see what it saw without the shim. docs/architecture.md lists the forms.
"""

from __future__ import annotations

import os
import sys

from . import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any, Callable, Iterator

_ENGINE_FOLDER = os.path.dirname(__file__) + os.sep
_OUR_FOLDER = os.path.dirname(os.path.dirname(__file__)) + os.sep
_PLUMBING = ("importlib", "_frozen_importlib", "_frozen_importlib_external", "wrapt", "compatshim_recorder")
_FORWARDING_METHODS = ("__getattr__", "__getattribute__")
_MOST_ANSWERS = 4096

# By the code's id, since hashing a code object is slow. The reference tells whether it is still that code.
_answers: dict[tuple[Any, ...], tuple[Any, Callable[[], CodeType | None]]] = {}


def frames() -> Iterator[FrameType]:
    """The stack, innermost first, without the frames of compatshim and of the import system."""
    return _frames_outside(_OUR_FOLDER)


def _frames_outside(folder: str) -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        if not frame.f_code.co_filename.startswith(folder) and package_of(frame) not in _PLUMBING:
            yield frame
        frame = frame.f_back


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def package_of(frame: FrameType) -> str:
    return module_of(frame).partition(".")[0]


def module() -> str:
    """The name of the module that is calling."""
    return next(map(module_of, frames()), "")


def function() -> str:
    """The name of the function that is calling, be it one of the import system's."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and frame.f_code.co_filename.startswith(_ENGINE_FOLDER):
        frame = frame.f_back
    return "" if frame is None else frame.f_code.co_name


def is_calling(builtin: str) -> bool:
    """For a property or a special method: whether it was reached from a call of that builtin, such as "isinstance"."""
    frame = sys._getframe(1).f_back
    return frame is not None and builtin in frame.f_code.co_names and _judge("called_name", frame) == builtin


def traced_code_may_ask() -> bool | None:
    """If the caller is a compiler that is tracing a function: whether any line of that may be only asking."""
    frame = next(frames(), None)
    code = state.traced_code() if state.traced_code and frame is not None and _is_compiler(frame) else None
    if code is None:
        return None
    from . import fallbacks

    return fallbacks.may_ask(code)


def looks_up_by_itself() -> bool:
    """False if the look-up comes from a compiler, or from compiled code that the caller has called."""
    frame = next(frames(), None)
    return frame is not None and not _is_compiler(frame) and _judge("looks_up", frame)


def use_of_result(library: str) -> str:
    """What the line that calls into `library` does with the result: ".name", "name()", "[]" as an index, or else ""."""
    frame = next((frame for frame in frames() if package_of(frame) != library), None)
    return "" if frame is None else _judge("use_of_result", frame)


use_of_result._dynamo_marked_constant = True  # type: ignore[attr-defined]


def place() -> str:
    """The innermost line that belongs neither to us, to Python nor to a patched package."""
    standard_library = os.path.dirname(os.__file__)
    for frame in frames():
        file = frame.f_code.co_filename
        is_python = file.startswith("<frozen") or (file.startswith(standard_library) and "-packages" not in file)
        if not is_python and package_of(frame) not in state.packages:
            return f"{file}:{frame.f_lineno}"
    return "an unknown line"


def is_only_asking() -> bool:
    """For a name that is missing without the shim: whether the caller is ready for that."""
    for frame in _frames_outside(_ENGINE_FOLDER):  # Patches ask too.
        names = frame.f_code.co_names
        if ("hasattr" in names or "getattr" in names) and _judge("asks_outright", frame):
            return True
        if frame.f_code.co_name not in _FORWARDING_METHODS:
            return has_fallback(ImportError if _judge("imports", frame) else AttributeError)
    return False


def is_only_asking_for_a_module() -> bool:
    is_search = function() == "find_spec"  # importlib.util's, which imports nothing.
    return is_search or has_fallback(ModuleNotFoundError)


def has_fallback(error: type, library: str = "") -> bool:
    """Whether `error`, raised now, would reach a fallback. `library` is the package whose call would raise it.

    The error is followed out of that library, out of imports, and through the caller's own package.
    """
    callers_package = None
    is_being_imported = False
    for frame in frames():
        if _is_compiler(frame):
            return False
        package = package_of(frame)
        is_on_the_way = package == library or frame.f_code.co_name in _FORWARDING_METHODS
        is_direct = callers_package is None and not is_on_the_way
        if is_direct or is_being_imported:
            callers_package = package
        elif package != callers_package and not (is_on_the_way and callers_package is None):
            return False
        verdict = _judge("handles", frame, error, is_direct)
        if verdict is not None:
            return bool(verdict)
        is_being_imported = frame.f_code.co_name == "<module>" and module_of(frame) != "__main__"
    return False


# What torch.compiler.assume_constant_result sets: a compiler calls the function instead of tracing it.
has_fallback._dynamo_marked_constant = True  # type: ignore[attr-defined]


def _is_compiler(frame: FrameType) -> bool:
    """Its handlers are there to report the program's errors, and say nothing about the program."""
    package = state.packages.get(package_of(frame))
    return package is not None and module_of(frame).startswith(package.compilers)


def _judge(question: str, frame: FrameType, *details: object) -> Any:
    """The answer of the function `question` in fallbacks.py for the frame's current instruction."""
    code = frame.f_code
    key = question, id(code), frame.f_lasti, details
    known = _answers.get(key)
    if known is None or known[1]() is not code:
        import weakref

        from . import fallbacks

        if len(_answers) >= _MOST_ANSWERS:
            _answers.clear()
        known = _answers[key] = getattr(fallbacks, question)(code, frame.f_lasti, *details), weakref.ref(code)
    return known[0]
