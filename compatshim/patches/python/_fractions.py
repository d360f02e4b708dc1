"""`fractions.gcd`, which unlike `math.gcd` takes any numbers."""

from typing import Any


def gcd(a: Any, b: Any) -> Any:
    """The result has the sign of b, or that of a if b is zero."""
    return gcd(b, a % b) if b else a
