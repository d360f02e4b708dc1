from __future__ import annotations

from typing import Any

from compatshim.era.behaviour import Behaviour

from ..._old_calls import OldCall, for_old_code


def has_a_seed_but_no_shuffle(self: Any, n_splits: Any, shuffle: Any, random_state: Any) -> bool:
    return shuffle is False and random_state is not None


OLD_CALL = OldCall(
    "sklearn.model_selection._split:_BaseKFold.__init__",
    "0.24",
    "k_fold",
    when=has_a_seed_but_no_shuffle,
    symptom="random_state has no effect since shuffle is False",
)

PATCH = Behaviour(
    "sklearn.era.idle_seed",
    changed="",
    then="`KFold` and its kind ignore a seed unless they shuffle.",
    now="`KFold` and its kind refuse a seed unless they shuffle.",
    example="from sklearn.model_selection import KFold\nnext(KFold(2, random_state=1).split(range(4)))[1].tolist()",
    old_value="[0, 1]",
    remedy="Leave the seed out for the same folds, or pass `shuffle=True`.",
    link="https://scikit-learn.org/stable/whats_new/v0.24.html",
    **for_old_code([OLD_CALL]),
)
