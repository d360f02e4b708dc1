"""Seeds and saved states of "the GPU's" generator.

With the CPU standing in, most draws cannot be told from the host's, and share its stream. A seed for CUDA must leave
that stream alone, so it starts another one for the draws that name CUDA.
"""

from __future__ import annotations

from typing import Any, Callable

import torch

from compatshim import Changes

from . import project, target
from .wrapping import answer

#: Added to a seed for CUDA, or the same seed would give the same numbers on both sides.
_SEED_OFFSET = 0x5DEECE66D

_own_stream: Any = None


def draw_on_the_gpu(draw: Callable[[], Any]) -> Any:
    stream, host = _own_stream, torch.default_generator
    if stream is None:
        return draw()
    hosts_state = host.get_state()
    host.set_state(stream.get_state())
    try:
        return draw()
    finally:
        stream.set_state(host.get_state())
        host.set_state(hosts_state)


def start_own_stream(seed: int) -> None:
    global _own_stream
    _own_stream = torch._C.Generator().manual_seed((seed + _SEED_OFFSET) % 2**63)


def _end_own_stream(*_: Any, **__: Any) -> None:
    global _own_stream
    _own_stream = None


def apply(changes: Changes) -> None:
    cuda, generator, module = torch.cuda, torch.default_generator, target.device_module()
    # Read now: they may be the very functions that are wrapped below.
    manual_seed = getattr(module, "manual_seed", generator.manual_seed)
    get_state = getattr(module, "get_rng_state", generator.get_state)
    set_state = getattr(module, "set_rng_state", generator.set_state)

    unseeded = generator.initial_seed()

    def set_seed(seed: Any) -> None:
        # A stream that nobody has seeded is arbitrary anyway, and the program expects its dropout to repeat.
        if not target.is_cpu() or generator.initial_seed() == unseeded:
            manual_seed(int(seed))
        if target.is_cpu():
            start_own_stream(int(seed))

    def current_state(device: object = None) -> Any:
        _end_own_stream()  # Whoever saves the state expects it to hold every later draw.
        return get_state()

    def state_for_a_replay(stock: Any) -> Any:
        _end_own_stream()
        return stock()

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
        answer(changes, cuda, name, _end_own_stream, when=lambda seed: _own_stream and project.is_torch_asking())
    answer(changes, cuda, "initial_seed", getattr(module, "initial_seed", generator.initial_seed))
    answer(changes, cuda, "get_rng_state", current_state)
    answer(changes, cuda, "get_rng_state_all", lambda: [current_state()])
    # Activation checkpointing saves only the host's state for tensors on the CPU.
    changes.wrap(torch, "get_rng_state", when=project.is_torch_asking, fix=state_for_a_replay, notes_use=False)
    answer(changes, cuda, "set_rng_state", restore)
    answer(changes, cuda, "set_rng_state_all", restore_all)
