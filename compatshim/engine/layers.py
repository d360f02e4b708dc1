"""Wrappers that can be taken off in any order, whoever else has wrapped the same callable."""

from __future__ import annotations

from . import reporting, settings, state, usage
from . import unseen_importlib_bootstrap as unseen
from .proxy import FunctionType, original, proxy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Sequence

MISSING: Any = object()
# A function, a method of a C type and one of its operators: binding them only supplies the first argument.
_SIMPLY_BOUND = FunctionType, type(str.join), type(object.__init__)


def own_attribute(owner: Any, name: str) -> Any:
    return vars(owner).get(name, MISSING)


def stored_attribute(owner: Any, name: str) -> Any:
    """The attribute as the owner or one of its base classes stores it, with descriptors unbound; else MISSING."""
    for holder in owner.__mro__ if isinstance(owner, type) else [owner]:
        if name in vars(holder):
            return vars(holder)[name]
    return MISSING


def restore(owner: Any, name: str, value: Any) -> None:
    if value is MISSING:
        delattr(owner, name)
    else:
        setattr(owner, name, value)


class Layer:
    """One patch's wrapper around one callable. `when` picks the calls that go to `fix`."""

    def __init__(self, patch_id: str, owner: Any, name: str, stored: Any, after_failure: bool) -> None:
        self.patch_id, self.name, self.after_failure = patch_id, name, after_failure
        self.is_in_a_class = isinstance(owner, type)
        #: What the wrapper displaced, and whether the owner only inherited that.
        self.stored, self.inherited = stored, own_attribute(owner, name) is MISSING
        #: What a healthy call goes to.
        self.inner = _function_in(stored)
        self.when: Callable[..., object] = _never
        self.fix: Callable[..., Any] = _never
        #: What the stock call raises, and the package that it belongs to.
        self.raises: type | None = None
        self.library = patch_id.partition(".")[0]
        self.notes_use = True
        self.owners: Sequence[Any] = ()
        self.wrapper: Any = None

    def takes(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> object:
        try:
            return self.when(*args, **kwargs)
        except Exception as error:
            return self.when_failed(error)

    def when_failed(self, error: Exception) -> bool:
        """The call is left to the library, which has its own error for a malformed one."""
        fits_signature = error.__traceback__ is not None and error.__traceback__.tb_next is not None
        # After a failure the call is known to be odd, so that `when` may well trip over it.
        if fits_signature and not self.after_failure and settings.strict():
            reporting.failure(f"{self.patch_id} could not judge a call of {self.name}", error)
        return False

    def mend(self, stock: Any, args: tuple[Any, ...], kwargs: dict[str, Any], error: type | None = None) -> Any:
        error = error or self.raises
        if error is not None:
            from . import caller

            if caller.has_fallback(error, self.library):
                return stock(*args, **kwargs)
        if self.notes_use:
            usage.record(self.patch_id)
        return self.fix(stock, *args, **kwargs)

    def rescue(self, error: type, args: tuple[Any, ...], kwargs: dict[str, Any] | None) -> Any:
        """For a call that has raised `error`, and that `when` has picked."""
        return self.mend(self.inner, args, kwargs or {}, error)

    def put_on(self, owners: Sequence[Any], when: Callable[..., object], fix: Callable[..., Any]) -> None:
        self.fix, self.when, self.owners = fix, when, owners
        for owner in owners:
            setattr(owner, self.name, self.wrapper)

    def take_off(self) -> None:
        """Under another tool's wrapper ours has to stay, and passes every call through."""
        self.when = _never
        for owner in self.owners:
            if own_attribute(owner, self.name) is self.wrapper:
                restore(owner, self.name, MISSING if self.inherited and owner is self.owners[0] else self.stored)
        for above in list(state.layers.values()):
            if above.stored is self.wrapper:
                above.stored, above.inner, above.inherited = self.stored, self.inner, self.inherited


def layer_for(
    patch_id: str, owner: Any, name: str, stored: Any, build: Callable[[Layer], Any], after_failure: bool
) -> Layer:
    """The layer that this patch had here before, if it still fits; else a new one."""
    key = patch_id, id(owner), name
    earlier = state.layers.get(key)
    is_in_use = earlier is not None and earlier.when is not _never
    if earlier is not None and not is_in_use and (earlier.stored is stored or earlier.wrapper is stored):
        return earlier
    layer = Layer(patch_id, owner, name, stored, after_failure)
    layer.wrapper = build(layer)
    if layer.inner is not stored:
        layer.wrapper = type(stored)(layer.wrapper)
    # A patch may wrap one name twice; each layer has to stay listed for take_off.
    state.layers[(patch_id, id(layer), name) if is_in_use else key] = layer
    return layer


def layers_around(wrapper: Any) -> list[Layer]:
    """Our layers that a call of this object passes through, outermost first."""
    for layer in list(state.layers.values()):
        if _function_in(layer.wrapper) is wrapper:
            return [layer, *layers_around(layer.inner)]
    return []


def ordinary_wrapper(layer: Layer, **own_attributes: Any) -> Any:
    """`own_attributes` are the wrapper's, beside all that it shows of the original."""
    stock = original(layer.inner)
    if isinstance(stock, type) or (layer.is_in_a_class and type(stock) not in _SIMPLY_BOUND):
        return unseen.wrapt_proxy(layer)
    if type(stock) is FunctionType:
        # torch.compile follows this attribute, so it traces the very code that it traces without the shim.
        own_attributes.setdefault("_torchdynamo_inline", stock)
    return proxy(stock, unseen.call_through(layer), **own_attributes)


def _function_in(stored: Any) -> Any:
    return stored.__func__ if type(stored) in (classmethod, staticmethod) else stored


def _never(*args: Any, **kwargs: Any) -> bool:
    return False
