from __future__ import annotations

from compatshim import Patch
from compatshim.kit import beside, resolve

from .._old_calls import OldCall, declare

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def counts_with_a_float(start: Any, stop: Any, num: Any = 50, *args: Any, **kwargs: Any) -> bool:
    return type(num) is not int and (isinstance(num, float) or type(num).__name__ == "float32")


def counts_with_a_whole_float(start: Any, stop: Any, num: Any = 50, *args: Any, **kwargs: Any) -> bool:
    return counts_with_a_float(start, stop, num) and num == int(num)


def reads_bytes(string: Any, dtype: Any = float, count: int = -1, sep: str = "") -> bool:
    return sep == "" and not isinstance(string, str)


def reproduce() -> None:
    np = resolve("numpy")
    assert np.linspace(0.5, 0.95, np.round(0.45 / 0.05) + 1).shape == (10,)
    assert np.percentile([1, 2, 3, 4], 50, interpolation="lower") == 2
    assert np.fromstring(b"\x01\x02", np.uint8).tolist() == [1, 2]


OLD_CALLS = [
    OldCall("numpy:histogram", "1.24", "histogram", keywords="normed"),
    OldCall("numpy:histogram2d", "1.24", "histogram_of_several", keywords="normed"),
    OldCall("numpy:histogramdd", "1.24", "histogram_of_several", keywords="normed"),
    OldCall(
        "numpy:set_printoptions",
        "1.16",
        "set_printoptions",
        when=lambda *args, threshold=0, **options: threshold != threshold,
        symptom="threshold must be (numeric and )?non-NAN",
    ),
    OldCall(
        "numpy:linspace",
        "1.18",
        "linspace",
        when=counts_with_a_whole_float,
        symptom=r"(?s)in linspace\n.{0,200}cannot be (safely )?interpreted as an integer",
    ),
    OldCall(
        "numpy:fromstring",
        "2.3",
        "fromstring",
        when=reads_bytes,
        symptom="The binary mode of fromstring is removed",
    ),
]

PATCH = Patch(
    "numpy.old_calls",
    fault="NumPy refuses `percentile(interpolation=)`, `histogram(normed=)`, `fromstring` on binary data, NaN as "
    "the threshold for printing and a whole float as `linspace`'s count, and has dropped `np.cast` "
    "and `np.warnings`.",
    fix="Gives each the result of the last release that took it.",
    remedy="Use `method=`, `density=`, `np.frombuffer`, `sys.maxsize` and `int(count)`.",
    link="https://numpy.org/doc/stable/release.html",
    releases=">=1.18",
    rows=beside(__file__),
    reproducer=reproduce,
    **declare(OLD_CALLS),
)
