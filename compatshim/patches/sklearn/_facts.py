"""What the commands know about scikit-learn, beside its patches."""

from compatshim.engine.actions import Install, SetUp
from compatshim.engine.declaration import Unmended
from compatshim.patches.facts import Facts

_UNMENDED = (
    Unmended(
        "sklearn_stricter",
        fault="scikit-learn no longer takes a class in `check_estimator`, a perplexity above the number of samples, or "
        "a removed parameter such as `penalty` in a search.",
        why="An estimator has nowhere to keep a parameter that it has lost.",
        remedy="Pass an instance, lower the perplexity, search over `l1_ratio`, or let setup pick an earlier release:",
        action=SetUp(),
        symptoms=(
            r"Passing a class was deprecated in version 0\.23|perplexity (\(.*\) )?must be less than n_samples",
            r"Invalid parameter '(\w+__)?(penalty|multi_class|base_estimator\w*|normalize|n_iter)' for estimator",
        ),
    ),
    Unmended(
        "sklearn_boston",
        fault="scikit-learn 1.2 removed the Boston housing data.",
        why="compatshim ships no data, and downloads none.",
        remedy="Install the last release that has it:",
        action=Install("scikit-learn<1.2"),
        symptoms=(r"`load_boston` has been removed from scikit-learn",),
    ),
    Unmended(
        "sklearn_pickles",
        fault="The model was saved by another release of scikit-learn.",
        why="Its trees and attributes have changed their layout.",
        remedy="Install the release that the warning before the error names, or fit the model again.",
        symptoms=(
            r"node array from the pickle has an incompatible dtype",
            r"object has no attribute '(monotonic_cst|_?n_features_in_?|_n_threads)'",
            r"Can't get attribute '\w+' on <module 'sklearn\.",
        ),
    ),
)

FACTS = Facts(
    "scikit-learn",
    nicknames=("sklearn",),
    unmended=_UNMENDED,
)
