from compatshim import Patch
from compatshim.kit import beside, resolve


def reproduce() -> None:
    import pickle

    import numpy

    saved = pickle.dumps(numpy.arange(3.0), protocol=2).replace(b"numpy.core.", b"numpy._core.")
    assert pickle.loads(saved).tolist() == [0, 1, 2]
    # Protocol 5 names this one, which the stubs of NumPy 1.26 leave out.
    assert resolve("numpy._core.numeric:_frombuffer")(b"\x01", "u1", (1,), "C").tolist() == [1]


PATCH = Patch(
    "numpy.new_pickles",
    fault="Arrays that NumPy 2 has pickled name `numpy._core`, which earlier releases call `numpy.core`.",
    fix="Supplies those modules under the later name.",
    remedy="Install NumPy 2.",
    link="https://numpy.org/doc/stable/numpy_2_0_migration_guide.html#note-about-pickled-files",
    releases="<2",
    rows=beside(__file__),
    reproducer=reproduce,
)
