"""What rewritten code calls, and the rules that are in force.

A helper only chooses a call and hands it back, and the old code makes it. So a warning or an error of the library
lands on the user's line, with no frame of ours in between. torch.compile traces all of this.
"""

from __future__ import annotations

import operator
import sys
from _functools import partial  # Python's own behaviours may be loaded in the middle of `import functools`.
from types import (
    BuiltinFunctionType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    WrapperDescriptorType,
)

from ..engine import usage
from ..engine.proxy import Proxy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Dict, Iterable, Tuple

    Table = Dict[str, Tuple["RuleInForce", ...]]


class RuleInForce:
    """`owner` is the class or module that has the name: for a function with that name, for an operator the classes."""

    def __init__(self, behaviour_id: str, action: Callable[..., Any], owner: Any) -> None:
        self.behaviour_id, self.action, self.owner = behaviour_id, action, owner


functions: Table = {}
methods: Table = {}
reads: Table = {}
operators: Table = {}
values: Table = {}
#: By the name of the error that the plain assignment raises.
stores: Table = {}
#: The kinds of callable that can have rules.
_watched_types: tuple[type, ...] = (
    *(MethodType, BuiltinFunctionType, FunctionType, partial),
    *(MethodDescriptorType, MethodWrapperType, WrapperDescriptorType),
)
#: The builtin that a pickle looks for, to give a function its old meaning again.
CALLEE_NAME = "__era_callee__"

_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow"}
_BITWISE = {"&": "and", "|": "or", "^": "xor", "<<": "lshift", ">>": "rshift"}
_COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}
HAVE_IN_PLACE_FORMS = {**_ARITHMETIC, **_BITWISE}
OPERATORS = {
    **{symbol: getattr(operator, f"__{name}__") for symbol, name in HAVE_IN_PLACE_FORMS.items()},
    **{f"{symbol}=": getattr(operator, f"__i{name}__") for symbol, name in HAVE_IN_PLACE_FORMS.items()},
    **{symbol: getattr(operator, name) for symbol, name in _COMPARISONS.items()},
    "~": operator.invert,
}
#: Where the era is in doubt, these carry a dtype that depends on it from one result to the next.
FOLLOWED_OPERATORS = [*_ARITHMETIC, *(f"{symbol}=" for symbol in _ARITHMETIC), "~"]
_SYMBOLS = {function: symbol for symbol, function in OPERATORS.items()}
_OPERATOR_NAMES = {function.__name__ for function in _SYMBOLS}


def operate(symbol: str, /, *operands: Any) -> Callable[[], Any]:
    """For `left / right`, and the other operators."""
    stock = OPERATORS[symbol]
    for rule in operators.get(symbol, ()):
        if isinstance(operands[0], rule.owner) or isinstance(operands[-1], rule.owner):
            chosen = rule.action(stock, *operands)
            if chosen is not None:
                usage.record(rule.behaviour_id)
                return chosen
    return partial(stock, *operands)


def call_attribute(holder: Any, name: str, /, *args: Any, **kwargs: Any) -> Callable[[], Any]:
    """For `holder.name(...)`."""
    if isinstance(holder, type) and args and isinstance(args[0], holder):  # As in `torch.Tensor.div(x, 2)`.
        return call_method(name, getattr(holder, name), *args, **kwargs)
    if isinstance(holder, ModuleType) or (isinstance(holder, type) and name in functions):
        return call_function(getattr(holder, name), *args, **kwargs)
    for rule in methods.get(name, ()):
        if isinstance(holder, rule.owner):
            rules = [rule for rule in methods[name] if isinstance(holder, rule.owner)]
            chosen = _choose(rules, getattr(type(holder), name, None), (holder, *args), kwargs)
            if chosen is not None:
                return chosen
            break
    return partial(getattr(holder, name), *args, **kwargs)


def call_function(function: Any, /, *args: Any, **kwargs: Any) -> Callable[[], Any]:
    """For `name(...)`, where the name may stand for a function that has changed."""
    if _is_watched(function):
        stock, all_args, all_kwargs = unbound(function, args, kwargs)
        if stock in _SYMBOLS and all_args and not all_kwargs:
            return operate(_SYMBOLS[stock], *all_args)
        rules = _function_rules(stock) or (_method_rules(stock, all_args[0]) if all_args else [])
        chosen = _choose(rules, stock, all_args, all_kwargs)
        if chosen is not None:
            return chosen
    return partial(function, *args, **kwargs)


def callee(function: Any) -> Any:
    """For `variable(...)` and `self.attribute(...)`, and a function that is handed to `partial` or `map`."""
    may_be_watched = type(function) in _watched_types or isinstance(function, Proxy)
    return OldFunction(function) if may_be_watched and _is_watched(function) else function


def unbound(function: Any, args: Any, kwargs: Any) -> tuple[Any, Any, Any]:
    """Give the plain function behind a partial or a bound method, and all the arguments that it gets."""
    if type(function) is partial:
        return unbound(function.func, (*function.args, *args), {**function.keywords, **kwargs})
    if type(function) is MethodType:
        return function.__func__, (function.__self__, *args), kwargs
    if _is_builtin_method(function):
        return getattr(type(function.__self__), function.__name__), (function.__self__, *args), kwargs
    return function, args, kwargs


class OldFunction:
    """A function with its old meaning. Its pickle has that meaning under an era, and needs nothing of ours."""

    def __init__(self, function: Any) -> None:
        self.function = function

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return call_function(self.function, *args, **kwargs)()

    def __deepcopy__(self, memo: Any) -> OldFunction:
        import copy

        duplicate = object.__new__(type(self))
        vars(duplicate).update(copy.deepcopy(vars(self), memo))
        return duplicate

    def __reduce__(self) -> tuple[Any, ...]:
        callee_where_loaded = _SavedCall(getattr, _SavedCall(__import__, "builtins"), CALLEE_NAME, partial)
        return callee_where_loaded, (self.function,)


class _SavedCall(partial):
    """Is saved as a call, and loaded as its result."""

    def __reduce__(self) -> tuple[Any, ...]:
        return self.func, self.args


def read(holder: Any, name: str, /, *default: Any) -> Any:
    """For `holder.name` where it is not called, and for `getattr`."""
    found = getattr(holder, name, *default)
    for rule in reads.get(name, ()):
        if holder is rule.owner or (isinstance(rule.owner, type) and isinstance(holder, rule.owner)):
            usage.record(rule.behaviour_id)
            return rule.action(found)
    return found


def value(use: str, given: Any) -> Any:
    """For a value that is about to be used as a number or as an index, say."""
    for rule in values.get(use, ()):
        adapted = rule.action(given)
        if adapted is not given:
            usage.record(rule.behaviour_id)
            given = adapted
    return given


def mendable_error() -> Any:
    """For the `except` around `x[i] = y`: the class of the error if a rule knows it, else nothing to catch."""
    kind = type(sys.exc_info()[1])
    return kind if stores.get(kind.__name__) else ()


class Destination:
    """For an assignment that has just been refused. `Destination(x, y)[i]` tells whether a rule has made it."""

    def __init__(self, container: Any, given: Any) -> None:
        self.container, self.given = container, given

    def __getitem__(self, index: Any) -> bool:
        assignment = self.choose(index)
        if assignment is not None:
            assignment()
        return assignment is not None

    def choose(self, index: Any) -> Callable[[], Any] | None:
        rules = stores.get(type(sys.exc_info()[1]).__name__, ())
        fitting = [rule for rule in rules if isinstance(self.container, rule.owner)]
        return _choose(fitting, operator.setitem, (self.container, index, self.given), {})


def call_method(name: str, stock: Any, /, *args: Any, **kwargs: Any) -> Callable[[], Any]:
    """For a method that is not bound, whose object is the first argument."""
    chosen = _choose([rule for rule in methods.get(name, ()) if isinstance(args[0], rule.owner)], stock, args, kwargs)
    return partial(stock, *args, **kwargs) if chosen is None else chosen


def _is_builtin_method(function: Any) -> bool:
    if type(function) not in (BuiltinFunctionType, MethodWrapperType):
        return False
    return function.__name__ in methods and hasattr(type(function.__self__), function.__name__)


def _is_watched(function: Any) -> bool:
    """Tell whether some rule may take a call of this object."""
    kind = type(function)
    if kind is partial:
        return _is_watched(function.func)
    if kind not in _watched_types and not isinstance(function, Proxy):  # A patch may wrap it after the rule came.
        return False
    name = getattr(function, "__name__", "")
    if name in functions and _function_rules(function):
        return True
    if name in methods:
        if kind is MethodType or _is_builtin_method(function):
            return any(isinstance(function.__self__, rule.owner) for rule in methods[name])
        if any(getattr(rule.owner, name, None) is function for rule in methods[name]):
            return True
    return kind is BuiltinFunctionType and name in _OPERATOR_NAMES and function in _SYMBOLS


def _function_rules(function: Any) -> list[RuleInForce]:
    return [rule for rule in functions.get(function.__name__, ()) if getattr(*rule.owner) is function]


def _method_rules(function: Any, instance: Any) -> list[RuleInForce]:
    return [rule for rule in methods.get(function.__name__, ()) if isinstance(instance, rule.owner)]


def watch_type(kind: type) -> None:
    """Make the callables of this type subject to rules, as NumPy's ufuncs are."""
    global _watched_types
    if kind not in _watched_types:
        _watched_types = (*_watched_types, kind)


def _choose(rules: Iterable[RuleInForce], stock: Any, args: Any, kwargs: Any) -> Callable[[], Any] | None:
    chosen = None
    for rule in rules:
        try:
            found = rule.action(stock, *args, **kwargs)
        except Exception:  # A malformed call; the library has its own error for it.
            continue
        if found is not None:
            usage.record(rule.behaviour_id)
            chosen = found
            if found.func is not stock:
                break
            args, kwargs = found.args, found.keywords  # Only arguments were changed, so the next rule may too.
    return chosen
