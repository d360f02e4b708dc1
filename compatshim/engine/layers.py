"""Wrappers that can be taken off in any order, whoever else has wrapped the same callable."""

from __future__ import annotations

import functools
from types import FunctionType, MethodDescriptorType, WrapperDescriptorType
from typing import Any, Callable, Sequence

from . import unseen_importlib_bootstrap as unseen
from . import usage

MISSING: Any = object()

# Kept after undo: a wrapper that `from x import y` captured works again when its patch returns.
_layers: dict[tuple[str, int, str], Layer] = {}


def own_attribute(owner: Any, name: str) -> Any:
    return vars(owner).get(name, MISSING)


def restore(owner: Any, name: str, value: Any) -> None:
    if value is MISSING:
        delattr(owner, name)
    else:
        setattr(owner, name, value)


class Layer:
    """One patch's wrapper around one callable. `when` picks the calls that go to `fix`."""

    def __init__(self, patch_id: str, name: str, inner: Any, inherited: bool) -> None:
        self.patch_id, self.name, self.inner = patch_id, name, inner
        #: The owner did not hold `inner` itself, so undo deletes the attribute.
        self.inherited = inherited
        self.when: Callable[..., object] = _never
        self.fix: Callable[..., Any] = _never
        self.owners: Sequence[Any] = ()
        self.wrapper: Any = None

    def takes(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> object:
        try:
            return self.when(*args, **kwargs)
        except Exception:  # A malformed call; the library has its own error for it.
            return False

    def mend(self, stock: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        usage.record(self.patch_id)
        return self.fix(stock, *args, **kwargs)

    def put_on(self, owners: Sequence[Any], when: Callable[..., object], fix: Callable[..., Any]) -> None:
        self.fix, self.when, self.owners = fix, when, owners
        for owner in owners:
            setattr(owner, self.name, self.wrapper)

    def take_off(self) -> None:
        """Under another tool's wrapper ours has to stay, and passes every call through."""
        self.when = _never
        for owner in self.owners:
            if own_attribute(owner, self.name) is self.wrapper:
                restore(owner, self.name, MISSING if self.inherited and owner is self.owners[0] else self.inner)
        for above in list(_layers.values()):
            if above.inner is self.wrapper:
                above.inner, above.inherited = self.inner, self.inherited


def layer_for(patch_id: str, owner: Any, name: str, inner: Any, build: Callable[[Layer], Any]) -> Layer:
    key = patch_id, id(owner), name
    layer = _layers.get(key)
    if layer is None or layer.when is not _never or not (layer.inner is inner or layer.wrapper is inner):
        layer = Layer(patch_id, name, inner, inherited=own_attribute(owner, name) is MISSING)
        layer.wrapper = build(layer)
        # A patch may wrap one name twice; each layer has to stay listed for the splice in take_off.
        if key in _layers and _layers[key].when is not _never:
            key = patch_id, id(layer), name
        _layers[key] = layer
    return layer


def layers_around(wrapper: Any) -> list[Layer]:
    """Our layers that a call of this object passes through, outermost first."""
    outer = next((layer for layer in list(_layers.values()) if layer.wrapper is wrapper), None)
    return [outer, *layers_around(outer.inner)] if outer else []


def ordinary_wrapper(layer: Layer) -> Any:
    """A plain function where it can be one: compilers and pickle look through those, and it is cheap."""
    if type(layer.inner) not in (FunctionType, MethodDescriptorType, WrapperDescriptorType):
        return unseen.wrapt_proxy(layer)
    wrapper: Any = unseen.plain_function(layer)
    if type(layer.inner) is FunctionType and layer.name != "__getattr__":
        import inspect

        # A compiler that reads the original's source through __wrapped__ looks its names up in these globals.
        wrapper = FunctionType(wrapper.__code__, layer.inner.__globals__, closure=wrapper.__closure__)
        wrapper.__signature__ = inspect.signature(layer.inner)  # getfullargspec does not follow __wrapped__.
    return functools.update_wrapper(wrapper, layer.inner)


def _never(*args: Any, **kwargs: Any) -> bool:
    return False
