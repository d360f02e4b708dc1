import compatshim  # isort: skip (MXNet does not import without it)
import mxnet as mx
import numpy as np
import pytest
from support import python, release

SIDE = 200
#: The initializer, its documented standard deviation for a square weight, and whether it is bounded.
DISTRIBUTIONS = {
    "uniform": (mx.init.Uniform(0.5), 0.5 / 3**0.5, True),
    "normal": (mx.init.Normal(0.02), 0.02, False),
    "xavier": (mx.init.Xavier(magnitude=6), (2 / SIDE) ** 0.5, True),
    "xavier gaussian": (mx.init.Xavier("gaussian", "in", 2), (2 / SIDE) ** 0.5, False),
    "msra": (mx.init.MSRAPrelu(slope=1.0), (1 / SIDE) ** 0.5, False),
}
HAS_FAULT = release(mx) < (2, 0)
wide_or_narrow = pytest.mark.parametrize("dtype", ["float16", "float64"])


@pytest.fixture(autouse=True)
def numpy_mode():
    mx.npx.set_np()
    mx.random.seed(1)
    yield
    mx.npx.reset_np()


def filled(initializer, dtype):
    parameter = mx.gluon.Parameter("weight", shape=(SIDE, SIDE), dtype=dtype)
    parameter.initialize(initializer)
    return parameter.data().asnumpy()


def test_the_patch_is_applied_before_mxnet_2_only():
    states = {it.id: it.state for it in compatshim.status()}
    assert states["mxnet.initializer_dtype"] == ("applied" if HAS_FAULT else "skipped")


@wide_or_narrow
@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_the_documented_distribution(name, dtype):
    initializer, deviation, bounded = DISTRIBUTIONS[name]
    values = filled(initializer, dtype)
    scores = values.astype("float64") / deviation
    assert values.dtype == dtype
    assert abs(scores.mean()) < 0.03 and abs(scores.std() - 1) < 0.03
    assert (scores**4).mean() == pytest.approx(1.8 if bounded else 3, abs=0.2)
    assert (np.abs(scores).max() < 1.735) == bounded


@wide_or_narrow
def test_deferred_initialization(dtype):
    parameter = mx.gluon.Parameter("weight", shape=(SIDE, -1), dtype=dtype, allow_deferred_init=True)
    parameter.initialize(mx.init.Normal(3))
    parameter.shape = SIDE, SIDE
    parameter._finish_deferred_init()
    values = parameter.data().asnumpy()
    assert values.dtype == dtype and values.astype("float64").std() == pytest.approx(3, rel=0.03)


def test_a_float64_layer_infers_its_shape_and_computes():
    layer = mx.gluon.nn.Dense(4, dtype="float64")
    layer.initialize(mx.init.Xavier())
    out = layer(mx.np.ones((1, 5), dtype="float64")).asnumpy()
    weight = layer.weight.data().asnumpy()
    assert weight.all() and out.dtype == "float64" and np.allclose(out[0], weight.sum(axis=1))


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_float32_keeps_its_random_stream(name):
    def two_draws():
        mx.random.seed(7)
        return [filled(DISTRIBUTIONS[name][0], "float32").tobytes() for _ in range(2)]

    with compatshim.disabled("mxnet.initializer_dtype"):
        stock = two_draws()
    assert two_draws() == stock


if HAS_FAULT:

    @wide_or_narrow
    def test_a_users_own_initializer(dtype):
        class Shifted(mx.init.Initializer):
            def _init_weight(self, name, array):
                mx.np.random.uniform(2, 4, array.shape, out=array)

        assert filled(Shifted(), dtype).astype("float64").mean() == pytest.approx(3, abs=0.02)

    def test_a_mismatch_outside_an_initializer_still_raises():
        with pytest.raises(mx.MXNetError, match="Expecting 0 got 2"):
            mx.np.random.uniform(0, 1, (2,), out=mx.np.zeros(2, dtype="float16"))


def test_xavier_still_refuses_a_vector():
    with pytest.raises(ValueError, match="cannot be applied to vector"):
        mx.gluon.Parameter("weight", shape=(4,), dtype="float16").initialize(mx.init.Xavier())


def test_torch_is_not_asked_for():
    python("""
        import sys
        asked = []
        sys.addaudithook(lambda event, args: event == "import" and asked.append(args[0]))
        import compatshim, mxnet
        assert "mxnet" in asked and "torch" not in asked
    """)
