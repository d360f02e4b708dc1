from __future__ import annotations

from typing import Any

from compatshim.era.behaviour import Behaviour

from ..._old_calls import OldCall, for_old_code
from ..old_calls import counts_with_a_float


def reads_text_as_bytes(string: Any, dtype: Any = float, count: int = -1, sep: str = "") -> bool:
    return sep == "" and isinstance(string, str)


OLD_CALLS = [
    OldCall(
        "numpy:linspace",
        "1.18",
        "linspace",
        when=counts_with_a_float,
        symptom=r"(?s)in linspace\n.{0,200}cannot be (safely )?interpreted as an integer",
    ),
    OldCall("numpy:fromstring", "2.3", "fromstring", when=reads_text_as_bytes),
]

PATCH = Behaviour(
    "numpy.era.unchecked_calls",
    changed="",
    then="`linspace` cuts the fraction off its count, and `fromstring` without `sep` reads the bytes of a text.",
    now="`linspace` refuses a count with a fraction, and `fromstring` demands `sep`.",
    example="np.linspace(0, 1, 3.7).tolist()",
    old_value="[0.0, 0.5, 1.0]",
    remedy="Pass `int(count)`; pass `sep`, or use `np.frombuffer`.",
    link="https://numpy.org/doc/stable/release/1.18.0-notes.html",
    **for_old_code(OLD_CALLS),
)
