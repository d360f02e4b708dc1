from __future__ import annotations

from types import SimpleNamespace
from typing import Any, Callable

from compatshim import Changes, Patch
from compatshim.kit import caller, release

FINANCIAL = ("mirr", "npv", "pmt", "ppmt", "pv", "rate")


def removed_names(numpy: Any) -> dict[str, Any]:
    """What MXNet reads from NumPy, as NumPy 1.23 had it."""
    from ..numpy._rebuilt import in1d, msort

    # MXNet keys its dispatch table by these, so each has to be an object of its own.
    renamed = {"alltrue": "all", "product": "prod", "round_": "round", "sometrue": "any", "trapz": "trapezoid"}
    return {
        **{kind.__name__: kind for kind in (bool, int, float, object, str)},
        **dict.fromkeys(["Inf", "PINF"], numpy.inf),
        **dict.fromkeys(["NAN", "NaN"], numpy.nan),
        **{old: forwarder(old, numpy, new) for old, new in renamed.items()},
        "NINF": -numpy.inf,
        "NZERO": -0.0,
        "PZERO": 0.0,
        "compat": SimpleNamespace(basestring=str),
        "in1d": in1d,
        "msort": msort,
        # NumPy 1.20 to 1.26 have stubs of their own for these.
        **{name: expired(name) for name in FINANCIAL if not numpy.__version__.startswith("1.")},
    }


def forwarder(old: str, numpy: Any, new: str) -> Callable[..., Any]:
    def function(*args: Any, **kwargs: Any) -> Any:
        return getattr(numpy, new)(*args, **kwargs)

    function.__name__ = function.__qualname__ = old
    return function


def expired(name: str) -> Callable[..., Any]:
    def function(*args: Any, **kwargs: Any) -> Any:
        raise RuntimeError(f"NumPy 1.20 removed {name}; the numpy_financial package has it")

    return function


def apply(changes: Changes, _: None) -> None:
    import numpy

    names = removed_names(numpy)
    changes.wrap(
        numpy,
        "__getattr__",
        when=lambda name: name in names and caller.module().partition(".")[0] == "mxnet",
        fix=lambda _, name: names[name],
    )


def numpy_is_too_new(_: None) -> bool:
    try:
        import numpy
    except ImportError:  # MXNet is about to say so itself.
        return False
    return (release(numpy.__version__) or ()) >= (1, 24)


def reproduce() -> None:
    import mxnet as mx

    assert (mx.nd.array([1, 2]) * 2).asnumpy().tolist() == [2, 4]
    if hasattr(mx, "npx"):
        mx.npx.set_np()
        values = mx.np.array([1.0, -2.0, 3.0])
        values[values < 0] = 0
        assert values.asnumpy().tolist() == [1, 0, 3]


PATCH = Patch(
    "mxnet.numpy_names",
    fault="MXNet reads names that NumPy has removed, so it no longer imports: `np.bool` since NumPy 1.24, and "
    "`PZERO`, `alltrue`, `msort` and more since NumPy 2.",
    fix="NumPy answers for these names when MXNet's own code asks. Other code sees NumPy as it is.",
    remedy="Install `numpy<1.24`, which needs Python 3.11 or older.",
    link="https://numpy.org/doc/stable/release/1.24.0-notes.html#expired-deprecations",
    symptoms=[r"(?s)mxnet[/\\]\S+\.py.*(module 'numpy' has no attribute|was removed in the NumPy 2\.0 release)"],
    early=True,
    probe=numpy_is_too_new,
    apply=apply,
    reproducer=reproduce,
)
