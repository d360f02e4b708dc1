"""Seeds and saved states of "the GPU's" generator. With the CPU standing in, that is the CPU's own."""

from __future__ import annotations

from typing import Any

import torch

from compatshim import Changes

from . import project, target
from .wrapping import answer


def apply(changes: Changes) -> None:
    cuda, generator, module = torch.cuda, torch.default_generator, target.device_module()
    # Read now: they may be the very functions that are wrapped below.
    manual_seed = getattr(module, "manual_seed", generator.manual_seed)
    get_state = getattr(module, "get_rng_state", generator.get_state)
    set_state = getattr(module, "set_rng_state", generator.set_state)

    def set_seed(seed: Any) -> None:
        manual_seed(int(seed))

    def restore(new_state: Any, device: object = None) -> None:
        # A checkpoint from a real GPU holds the state of another kind of generator.
        if new_state.numel() == get_state().numel():
            set_state(new_state.cpu())

    def restore_all(new_states: Any) -> None:
        for state in list(new_states)[:1]:
            restore(state)

    for name in "manual_seed", "manual_seed_all":
        # torch.manual_seed seeds every device itself.
        answer(changes, cuda, name, set_seed, when=lambda seed: not project.is_torch_asking())
    answer(changes, cuda, "initial_seed", getattr(module, "initial_seed", generator.initial_seed))
    answer(changes, cuda, "get_rng_state", lambda device=None: get_state())
    answer(changes, cuda, "get_rng_state_all", lambda: [get_state()])
    answer(changes, cuda, "set_rng_state", restore)
    answer(changes, cuda, "set_rng_state_all", restore_all)
