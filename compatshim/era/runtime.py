"""What rewritten code calls, and the rules that are in force.

A helper only chooses a call and hands it back, and the old code makes it. So a warning or an error of the library
lands on the user's line, with no frame of ours in between. torch.compile traces all of this.
"""

from __future__ import annotations

import builtins
import operator
import sys
from _functools import partial  # Python's own behaviours may be loaded in the middle of `import functools`.
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType

from ..engine import usage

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
#: By a part of the error message that the plain assignment gives.
stores: Table = {}
#: The kinds of callable that have rules. NumPy adds its own.
function_types: Any = (FunctionType, BuiltinFunctionType)

_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow"}
_BITWISE = {"&": "and", "|": "or", "^": "xor", "<<": "lshift", ">>": "rshift"}
_COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}
HAVE_IN_PLACE_FORMS = {**_ARITHMETIC, **_BITWISE}
OPERATORS = {
    **{symbol: getattr(operator, f"__{name}__") for symbol, name in HAVE_IN_PLACE_FORMS.items()},
    **{f"{symbol}=": getattr(operator, f"__i{name}__") for symbol, name in HAVE_IN_PLACE_FORMS.items()},
    **{symbol: getattr(operator, name) for symbol, name in _COMPARISONS.items()},
    "~": operator.invert,
    "== []": operator.eq,  # Only where one side is written as a list.
    "!= []": operator.ne,
}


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
        return _call_method(getattr(holder, name), name, args, kwargs)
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


def call_inherited(method: Any, /, *args: Any, **kwargs: Any) -> Callable[[], Any]:
    """For `super().name(...)`."""
    if isinstance(method, MethodType):
        return _call_method(method.__func__, method.__name__, (method.__self__, *args), kwargs)
    return partial(method, *args, **kwargs)


def call_function(function: Any, /, *args: Any, **kwargs: Any) -> Callable[[], Any]:
    """For `name(...)`, where the name may stand for a function that has changed."""
    chosen = _choose(_rules_for(function), function, args, kwargs)
    return partial(function, *args, **kwargs) if chosen is None else chosen


def callee(function: Any) -> Any:
    """For `variable(...)`, and a function that is handed to `partial` or `map`. Most are none of our business."""
    return OldFunction(function) if _rules_for(function) else function


class OldFunction:
    """A function with its old meaning. A pickle holds the library's own."""

    def __init__(self, function: Any) -> None:
        self.function = function

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return call_function(self.function, *args, **kwargs)()

    def __reduce__(self) -> tuple[Any, ...]:
        return partial, (self.function,)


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
    return type(sys.exc_info()[1]) if _rule_for_error() else ()


class Destination:
    """Makes an assignment again that has just been refused."""

    def __init__(self, container: Any) -> None:
        self.container = container

    def __setitem__(self, index: Any, given: Any) -> None:
        rule = _rule_for_error()
        assert rule is not None
        usage.record(rule.behaviour_id)
        rule.action(self.container, index, given)


def _rule_for_error() -> RuleInForce | None:
    error = sys.exc_info()[1]
    message = str(error) if type(error) in (OverflowError, RuntimeError, TypeError, ValueError) else ""
    return next((rule for part, rules in stores.items() if part in message for rule in rules), None)


def _call_method(stock: Any, name: str, args: Any, kwargs: Any) -> Callable[[], Any]:
    chosen = _choose([rule for rule in methods.get(name, ()) if isinstance(args[0], rule.owner)], stock, args, kwargs)
    return partial(stock, *args, **kwargs) if chosen is None else chosen


def _rules_for(function: Any) -> list[RuleInForce]:
    if not isinstance(function, function_types):
        return []
    return [rule for rule in functions.get(function.__name__, ()) if getattr(*rule.owner) is function]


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


def builtin_name(helper: Callable[..., Any]) -> str:
    return f"__era_{helper.__name__}__"


def publish() -> None:
    """The helpers are builtins, so that an old module's own names stay as they were."""
    for helper in (
        operate,
        call_attribute,
        call_inherited,
        call_function,
        callee,
        read,
        value,
        mendable_error,
        Destination,
    ):
        setattr(builtins, builtin_name(helper), helper)
