"""The kinds of place where a behaviour can step into rewritten code."""

from __future__ import annotations

from . import runtime

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterable


class Watched:
    """What the rewriter looks for. `calls` holds the names of both functions and methods."""

    def __init__(self, behaviours: Iterable[Any], in_doubt: bool = False) -> None:
        self.calls: set[str] = set()
        self.functions: set[str] = set()
        self.builtins: set[str] = set()
        self.stores = False
        self.reads: set[str] = set()
        self.in_doubt = in_doubt
        self.operators: set[str] = set(runtime.FOLLOWED_OPERATORS if in_doubt else ())
        self.values: set[str] = set()
        for behaviour in behaviours:
            for rule in behaviour.rules:
                rule.watch(self)


class Rule:
    """`names` are separated by spaces, and lie in `module`: "div Tensor.div". A missing one is harmless."""

    def __init__(self, module: str, names: str, action: Callable[..., Any]) -> None:
        self.module, self.names, self.action = module, names.split(), action

    def watch(self, watched: Watched) -> None:
        raise NotImplementedError

    def entries(self, module: Any) -> Iterable[tuple[runtime.Table, str, Any]]:
        """(table, key, owner) for each place where the rule is entered."""
        raise NotImplementedError

    def _owners(self, module: Any) -> Iterable[tuple[Any, str]]:
        for path in self.names:
            holder, _, name = path.rpartition(".")
            owner = getattr(module, holder, None) if holder else module
            if owner is not None:
                yield owner, name


class OnCall(Rule):
    """`action(stock, *args, **kwargs)` returns None to leave a call alone, or a `functools.partial` to make instead.

    For a method, `stock` is unbound and the object is the first argument. The action itself changes nothing.
    """

    def watch(self, watched: Watched) -> None:
        if self.module == "builtins":
            watched.builtins.update(self.names)
            return
        watched.calls.update(path.rpartition(".")[2] for path in self.names)
        watched.functions.update(path for path in self.names if "." not in path)

    def entries(self, module: Any) -> Iterable[tuple[runtime.Table, str, Any]]:
        for owner, name in self._owners(module):
            if isinstance(owner, type):
                if callable(method := getattr(owner, name, None)):
                    runtime.watch_type(type(method))
                yield runtime.methods, name, owner
            elif (function := getattr(owner, name, None)) is not None:
                runtime.watch_type(type(function))
                yield runtime.functions, function.__name__, (owner, name)


class OnRead(Rule):
    """`action(found)` gives the value of an attribute that old code reads without calling it."""

    def watch(self, watched: Watched) -> None:
        watched.reads.update(path.rpartition(".")[2] for path in self.names)

    def entries(self, module: Any) -> Iterable[tuple[runtime.Table, str, Any]]:
        return [(runtime.reads, name, owner) for owner, name in self._owners(module)]


class OnOperator(Rule):
    """Like OnCall, for the `symbols` and their in-place forms, where an operand is one of the classes in `names`."""

    def __init__(self, module: str, names: str, symbols: str, action: Callable[..., Any]) -> None:
        super().__init__(module, names, action)
        self.symbols = symbols.split()
        self.symbols += [f"{it}=" for it in self.symbols if it in runtime.HAVE_IN_PLACE_FORMS]

    def watch(self, watched: Watched) -> None:
        watched.operators.update(self.symbols)

    def entries(self, module: Any) -> Iterable[tuple[runtime.Table, str, Any]]:
        classes = tuple(getattr(module, name) for name in self.names)
        return [(runtime.operators, symbol, classes) for symbol in self.symbols]


class OnValue(Rule):
    """`action(value)` gives what old code uses in its place. `names` are uses that the rewriter knows:

    number         an argument of `float`, `int` or a function of `math`
    format         what is printed, or formatted into a string
    index          a list with slices in it, used as an index
    chained_write  the `x` of `x[a][b] = y` and of `x[a].f(inplace=True)`, in a module that imports pandas
    first_item     the `x.data` of `x.data[0]`, and the same for `x.numpy()`
    resized        the `x` of `x.data.resize_(...)`
    partial_base   a base class that is named `partial`
    generator_end  the exceptions that end a generator quietly
    eval, exec     the tuple of the arguments of that builtin
    async_name     anything but None allows `async` as a name
    """

    def watch(self, watched: Watched) -> None:
        watched.values.update(self.names)

    def entries(self, module: Any) -> Iterable[tuple[runtime.Table, str, Any]]:
        return [(runtime.values, use, None) for use in self.names]


class OnStore(Rule):
    """Like OnCall, with `setitem` as `stock`, for an `x[i] = y` that raised `error`; `names` are the classes of `x`."""

    def __init__(self, module: str, names: str, error: type, action: Callable[..., Any]) -> None:
        super().__init__(module, names, action)
        self.error = error

    def watch(self, watched: Watched) -> None:
        watched.stores = True

    def entries(self, module: Any) -> Iterable[tuple[runtime.Table, str, Any]]:
        return [(runtime.stores, self.error.__name__, getattr(module, name)) for name in self.names]
