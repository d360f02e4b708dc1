from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch

from .._tables import At, missing_name_errors, supply_names

BUILTINS = {"bool": bool, "complex": complex, "float": float, "int": int, "object": object, "str": str}
BUILTINS.update(long=int, unicode=str)
INFINITY = float("inf")
CONSTANTS = {"NINF": -INFINITY, "PZERO": 0.0, "NZERO": -0.0}
CONSTANTS.update(dict.fromkeys(["Inf", "Infinity", "infty", "PINF"], INFINITY))
RENAMED = {
    "alltrue": "all",
    "bool8": "bool_",
    "bytes0": "bytes_",
    "cfloat": "complex128",
    "clongfloat": "clongdouble",
    "complex_": "complex128",
    "cumproduct": "cumprod",
    "float_": "float64",
    "int0": "intp",
    "longcomplex": "clongdouble",
    "longfloat": "longdouble",
    "mat": "asmatrix",
    "object0": "object_",
    "product": "prod",
    "round_": "round",
    "row_stack": "vstack",
    "singlecomplex": "complex64",
    "sometrue": "any",
    "str0": "str_",
    "string_": "bytes_",
    "trapz": "trapezoid",
    "typeDict": "sctypeDict",
    "uint0": "uintp",
    "unicode_": "str_",
    "void0": "void",
}
EXCEPTIONS = ["AxisError", "ComplexWarning", "ModuleDeprecationWarning", "RankWarning", "TooHardError"]
EXCEPTIONS += ["VisibleDeprecationWarning"]
REBUILT = ["alen", "asfarray", "asscalar", "in1d", "issubclass_", "msort", "sctypes"]
NAMES = {
    **BUILTINS,
    **CONSTANTS,
    **{old: At(f"numpy:{new}") for old, new in RENAMED.items()},
    **{name: At(f"numpy.exceptions:{name}") for name in EXCEPTIONS},
    **{name: At(f"{__package__}._rebuilt:{name}") for name in REBUILT},
    "NaN": At("numpy:nan"),  # The same object, because code compares with `is`.
    "NAN": At("numpy:nan"),
    "DataSource": At("numpy.lib.npyio:DataSource"),
    "byte_bounds": At("numpy.lib.array_utils:byte_bounds"),
    "compare_chararrays": At("numpy.char:compare_chararrays"),
    "format_parser": At("numpy.rec:format_parser"),
    "math": At("math"),
}


def apply(changes: Changes, numpy: Any) -> None:
    still_served = vars(numpy).get("__deprecated_attrs__", ())  # With a warning, which has to stay.
    supply_names(changes, {"numpy": {name: value for name, value in NAMES.items() if name not in still_served}})


def reproduce() -> None:
    import numpy

    np: Any = numpy
    assert np.float is float and np.arange(3, dtype=np.float).dtype == np.float64
    assert np.array([1.9]).astype(np.int).tolist() == [1]
    assert np.Inf == float("inf") and np.NaN is np.nan and np.product([2, 3]) == 6


PATCH = Patch(
    "numpy.aliases",
    fault="NumPy 1.24 removed `np.float`, `np.int` and their like, and NumPy 2 removed `np.Inf`, `np.float_`, "
    "`np.product` and many more.",
    fix="Gives back each name that has one exact meaning. `from numpy import *` does not gain them.",
    remedy="Use the builtin or the name that NumPy's error gives; ruff's rules NPY001 and NPY201 rewrite most.",
    link="https://numpy.org/doc/stable/numpy_2_0_migration_guide.html",
    symptoms=[
        *missing_name_errors({"numpy": NAMES}),
        rf"`np\.({'|'.join(NAMES)})` was removed in the NumPy 2\.0 release",
    ],
    releases=">=1.24",
    probe=lambda numpy: "float" not in vars(numpy),
    apply=apply,
    reproducer=reproduce,
)
