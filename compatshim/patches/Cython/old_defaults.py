from __future__ import annotations

from typing import Any

from compatshim import Changes
from compatshim.era.under_an_era import EraPatch, era_ends_before, run_as_old_code

CYTHON_3 = "2023-07-17"


def apply(changes: Changes, compiler: Any) -> None:
    from compatshim.extensions import cython

    cython.declare_numpy_types(changes, compiler)
    if era_ends_before(CYTHON_3):
        cython.use_old_defaults(changes, compiler)


def reproduce() -> None:
    run_as_old_code("""
        import os, tempfile
        from Cython.Compiler import Main

        with tempfile.TemporaryDirectory(dir=".") as folder:
            source = os.path.join(folder, "half.pyx")
            with open(source, "w") as file:
                file.write("cdef int half(int whole): return whole / 2")
            assert Main.compile(source).num_errors == 0
    """)


PATCH = EraPatch(
    "Cython.old_defaults",
    fault="In Cython 3, `/` and `**` of two integers give a float, and NumPy 2 no longer declares `np.int_t`.",
    fix=f"Declares NumPy's old types. Under an era before {CYTHON_3}, old code gets the defaults of Cython 0.29.",
    remedy="Write `//` and `np.int64_t`, or put `# cython: language_level=2` at the top of the file.",
    link="https://cython.readthedocs.io/en/latest/src/userguide/migrating_to_cy30.html",
    symptoms=[r"\.pyx:\d+:\d+: (Invalid type\.|'u?(int|long)_t' is not a type identifier)"],
    target="Cython.Compiler.Main",
    releases=">=3",
    apply=apply,
    reproducer=reproduce,
)
