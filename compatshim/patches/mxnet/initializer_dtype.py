from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch, Unavailable
from compatshim.kit import caller


def fills_a_parameter(*args: Any, out: Any = None, **kwargs: Any) -> bool:
    names_no_dtype = len(args) < 4 and kwargs.get("dtype") is None
    if out is None or not names_no_dtype or out.dtype not in ("float16", "float64"):
        return False
    return "mxnet.initializer" in map(caller.module_of, caller.frames())


def sample_in_its_dtype(stock: Any, /, *args: Any, **kwargs: Any) -> Any:
    return stock(*args, **{**kwargs, "dtype": kwargs["out"].dtype.name})


def apply(changes: Changes, mxnet: Any) -> None:
    # At the samplers, so that each initializer keeps its own formula and users' subclasses are mended too.
    for sampler in "uniform", "normal":
        changes.wrap(mxnet.np.random, sampler, when=fills_a_parameter, fix=sample_in_its_dtype)


def reproduce() -> None:
    import mxnet as mx

    if not hasattr(mx, "npx"):
        raise Unavailable(f"MXNet {mx.__version__} has no NumPy mode")
    mx.npx.set_np()
    mx.random.seed(0)
    for dtype in "float16", "float64":
        for initializer, deviation in (mx.init.Normal(0.2), 0.2), (mx.init.Xavier(), 0.1):
            parameter = mx.gluon.Parameter("weight", shape=(100, 100), dtype=dtype)
            parameter.initialize(initializer)
            values = parameter.data().asnumpy()
            assert values.dtype == dtype and abs(values.astype("float64").std() / deviation - 1) < 0.05


PATCH = Patch(
    "mxnet.initializer_dtype",
    fault="In NumPy mode, Uniform, Normal, Xavier and MSRAPrelu sample float32 into a float16 or float64 parameter, "
    "and fail.",
    fix="While an initializer runs, `np.random.uniform` and `normal` sample in the dtype of the parameter that they "
    "fill. float32 parameters keep their random stream.",
    remedy="Initialize in float32 and call `cast` afterwards, or move to MXNet 2.",
    link="https://github.com/apache/mxnet/issues/19118",
    symptoms=[r"Expecting 0 got [12] in operator _npi_(uniform|normal)"],
    releases=">=1.6,<2",
    apply=apply,
    reproducer=reproduce,
)
