"""What the commands know about scipy, beside its patches."""

from compatshim.engine.declaration import Unmended
from compatshim.patches.facts import Facts

_UNMENDED = (
    Unmended(
        "scipy_results",
        fault="Since SciPy 1.11, `stats.mode` drops the axis that it reduces and takes only numbers. Since 1.6, the "
        "`message` of an optimizer's result is text.",
        why="The call itself still succeeds, with another result that current code relies on.",
        remedy="Pass `keepdims=True`, count text with `np.unique`, and drop `.decode()`. If the error is inside "
        "scikit-learn, install 0.24 or later.",
        symptoms=(
            r"(?s)\bmode\b.{0,200}IndexError: invalid index to scalar variable",
            r"Support for input that cannot be coerced to a numeric array was deprecated in SciPy",
            r"(?s)message\.decode.{0,200}'str' object has no attribute 'decode'",
        ),
    ),
)

FACTS = Facts(
    "scipy",
    held_back=("1.11.4", "2024-01-20"),  # gensim imports scipy.linalg.triu.
    unmended=_UNMENDED,
)
