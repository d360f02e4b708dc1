"""MXNet beside any NumPy and Python, with no other package's patches to help."""

import textwrap

from support import needs, python

needs("mxnet")


def with_mxnet(code):
    start = """
        import compatshim
        compatshim.disable("*")
        compatshim.enable("mxnet.*", "python.distutils")
        import mxnet as mx, numpy
    """
    return python(textwrap.dedent(start) + textwrap.dedent(code), COMPATSHIM_STRICT=1)


def test_masks_dispatch_and_numpy_fallbacks():
    with_mxnet("""
        mx.npx.set_np()
        a = mx.np.array([[3.0, 1.0], [2.0, 5.0]])
        assert a[a > 2].asnumpy().tolist() == [3, 5] and a[True].shape == (1, 2, 2)
        assert isinstance(numpy.prod(a), mx.np.ndarray) and numpy.prod(a).item() == mx.np.product(a).item() == 30
        assert mx.np.in1d(a, mx.np.array([1, 2])).asnumpy().tolist() == [False, True, True, False]
        assert mx.np.msort(a).asnumpy().tolist() == [[2, 1], [3, 5]]
        assert mx.np.trapz(a).asnumpy().tolist() == [2, 3.5]
        assert mx.np.alltrue(a > 0) and not mx.np.alltrue(a > 1)
        assert mx.np.pad(a, ((1, 0), (0, 0)), mode="constant").asnumpy().tolist() == [[0, 0], [3, 1], [2, 5]]
        assert mx.np.empty_like(a).asnumpy().shape == (2, 2)
        assert [str(it) for it in (mx.np.NZERO, mx.np.PZERO, mx.np.NINF, mx.np.NaN)] == ["-0.0", "0.0", "-inf", "nan"]
        a[a > 2] = 0
        assert a.asnumpy().tolist() == [[0, 1], [2, 0]]
    """)


def test_a_hybrid_network_learns_a_line():
    with_mxnet("""
        mx.npx.set_np()
        x = mx.np.linspace(-1, 1, 16).reshape(16, 1)
        loader = mx.gluon.data.DataLoader(mx.gluon.data.ArrayDataset(x, 3 * x + 1), batch_size=8)
        net = mx.gluon.nn.Dense(1)
        net.initialize(mx.init.Xavier())
        net.hybridize()
        trainer = mx.gluon.Trainer(net.collect_params(), "sgd", {"learning_rate": 0.5})
        for _ in range(60):
            for inputs, targets in loader:
                with mx.autograd.record():
                    loss = mx.gluon.loss.L2Loss()(net(inputs), targets)
                loss.backward()
                trainer.step(8)
        assert abs(net.weight.data().item() - 3) < 1e-3 and abs(net.bias.data().item() - 1) < 1e-3
    """)


def test_other_code_sees_numpy_as_it_is():
    look = """
        import numpy
        names = "bool int float object str Inf PZERO NaN alltrue product in1d msort trapz compat pv".split()
        print([name for name in names if hasattr(numpy, name)])
    """
    assert with_mxnet(look).stdout == python(look).stdout


def test_the_documented_limit_of_numpy_2_and_its_remedy():
    with_mxnet("""
        shape = numpy.int64(2), 3
        if numpy.__version__.startswith("2."):
            try:
                mx.nd.zeros(shape)
            except mx.MXNetError as error:
                assert "np.int64(2)" in str(error)
            else:
                raise AssertionError("the limit is gone")
            numpy.set_printoptions(legacy="1.25")
        assert mx.nd.zeros(shape).shape == (2, 3)
        weight = mx.gluon.Parameter("weight", shape=(4, 4))
        weight.initialize(mx.init.Orthogonal(scale=1))
        values = weight.data().asnumpy()
        assert numpy.allclose(values @ values.T, numpy.eye(4), atol=1e-5)
    """)
