"""Switches on `torch.half_on_cpu` when a program first asks for a 16-bit dtype.

That patch wraps most operators, which would cost a float32 program up to a tenth of its time.
"""

from __future__ import annotations

from typing import Any

import torch

from compatshim import Changes
from compatshim.engine import selection, state
from compatshim.kernel.context import is_compiling

from . import placement, target
from .wrapping import has, redirect_operator

PATCH_ID = "torch.half_on_cpu"
_SIXTEEN_BIT = torch.float16, torch.bfloat16
_is_decided = False


def switch_on() -> None:
    """Unless the user has said whether it is wanted."""
    global _is_decided
    if not (_is_decided or is_compiling()):
        _is_decided = True
        if target.is_cpu() and not any(rule.matches(PATCH_ID) for rule in selection.rules()):
            # Not `compatshim.enable`, which would warn of every library that has taken an operator by name.
            selection.add([PATCH_ID], on=True)
            state.records[PATCH_ID].update()


def apply(changes: Changes) -> None:
    """These wrappers only watch: their `when` is never true."""

    def watch(owner: Any, name: str, notice: Any) -> None:
        if has(owner, name):
            redirect_operator(changes, owner, name, when=notice, fix=notice)

    for name in placement.FUNCTIONS:
        watch(torch, name, _notice_keyword)
    for name in placement.METHODS:
        watch(torch.Tensor, name, _notice_keyword)
    for name in "half", "bfloat16":
        watch(torch.Tensor, name, lambda *_, **__: switch_on())
    for name in "to", "type":
        watch(torch.Tensor, name, _notice_any_argument)
    for name in "set_default_dtype", "set_default_tensor_type":
        changes.wrap(torch, name, when=_notice_any_argument, fix=_notice_any_argument)


def _notice_keyword(*_: Any, dtype: Any = None, **__: Any) -> None:
    if dtype in _SIXTEEN_BIT:
        switch_on()


def _notice_any_argument(*args: Any, dtype: Any = None, **_: Any) -> None:
    """A dtype; a tensor, as from a checkpoint; a tensor type or its name."""
    for argument in (*args, dtype):
        if isinstance(argument, str):
            is_16_bit = argument.endswith(("HalfTensor", "BFloat16Tensor"))
        else:
            its_dtype = getattr(argument, "dtype", argument)
            is_16_bit = its_dtype is torch.float16 or its_dtype is torch.bfloat16
        if is_16_bit:
            switch_on()
