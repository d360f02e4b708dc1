"""Gives both sides the same seeds, and the same precision."""

import itertools
import os
import sys
from typing import Any

from .. import hooks


def prepare() -> None:
    hooks.after_import("random", _seed_python)
    hooks.after_import("numpy.random", _seed_numpy)
    hooks.after_import("torch", lambda torch: torch.default_generator.manual_seed(0))
    # An old torch has no autocast for the CPU.
    hooks.after_import("torch.amp.autocast_mode", lambda it: hooks.wrap(it.autocast, "__init__", _switched_off))
    hooks.after_import("torch.amp.grad_scaler", lambda it: hooks.wrap(it.GradScaler, "__init__", _switched_off))
    # With today's generator for CUDA, the draws that name it would leave the one stream that the old side has.
    hooks.after_import("compatshim.device.random_state", lambda it: hooks.wrap(it, "start_own_stream", lambda *_: None))


def _seed_python(random: Any) -> None:
    random.seed(0)
    _replace_fresh_seeds(random, "seed")
    if sys.platform != "win32" and hasattr(os, "register_at_fork"):  # Python seeds a forked child anew.
        os.register_at_fork(after_in_child=lambda: random.seed(0))


def _seed_numpy(random: Any) -> None:
    random.seed(0)
    _replace_fresh_seeds(random, "seed")
    _replace_fresh_seeds(random, "default_rng")


def _replace_fresh_seeds(module: Any, name: str) -> None:
    """A call without a seed would take one from the system."""
    seeds = itertools.count(1)

    def call(stock: Any, *args: Any, **kwargs: Any) -> Any:
        is_given = any(value is not None for value in [*args, *kwargs.values()])
        return stock(*args, **kwargs) if is_given else stock(next(seeds))

    hooks.wrap(module, name, call)


def _switched_off(stock: Any, self: Any, *args: Any, **kwargs: Any) -> None:
    stock(self, *args, **kwargs)
    self._enabled = False
