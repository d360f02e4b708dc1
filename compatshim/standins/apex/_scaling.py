"""The loss scale, and the float32 copies of 16-bit weights. `amp` and both `FP16_Optimizer`s are built on them."""

from __future__ import annotations

from typing import Any, Iterable, Iterator

import torch
from torch import Tensor


class LossScaler:
    """A fixed or dynamic factor. Checkpoints hold this object, so its attributes have apex's names."""

    def __init__(
        self,
        loss_scale: float | str,
        init_scale: float = 2.0**16,
        scale_factor: float = 2.0,  # apex takes it, and always uses 2.
        scale_window: int = 2000,
        min_loss_scale: float | None = None,
        max_loss_scale: float = 2.0**24,
    ) -> None:
        self.dynamic = loss_scale == "dynamic"
        self._loss_scale = min(max_loss_scale, init_scale) if self.dynamic else float(loss_scale)
        self._min_loss_scale, self._max_loss_scale = min_loss_scale, max_loss_scale
        self._scale_seq_len, self._unskipped = scale_window, 0

    def loss_scale(self) -> float:
        return self._loss_scale

    def update(self, gradients: Iterable[Tensor]) -> bool:
        """Adapts a dynamic scale to these gradients, and returns whether the step must be skipped."""
        if self.dynamic and not are_finite(gradients):
            self._loss_scale = max(self._loss_scale / 2, self._min_loss_scale or 0.0)
            self._unskipped = 0
            return True
        self._unskipped += 1
        if self.dynamic and self._unskipped == self._scale_seq_len:
            self._loss_scale = min(self._loss_scale * 2, self._max_loss_scale)
            self._unskipped = 0
        return False


def are_finite(gradients: Iterable[Tensor]) -> bool:
    verdicts = [torch.isfinite(it._values() if it.is_sparse else it).all() for it in gradients]
    return not verdicts or bool(torch.stack([it.to(verdicts[0].device) for it in verdicts]).all())


def master_params(optimizer: Any) -> Iterator[Tensor]:
    """Yields the parameters that the optimizer steps."""
    for group in optimizer.param_groups:
        yield from group["params"]


class MasterWeights:
    """Pairs each float16 parameter with the float32 copy that the optimizer steps in its place."""

    def __init__(self) -> None:
        #: (the model's parameter, its copy)
        self.pairs: list[tuple[Tensor, Tensor]] = []

    def take_over(self, optimizer: Any) -> None:
        """Puts copies in the place of those float16 parameters that have none yet."""
        for group in optimizer.param_groups:
            for place, parameter in enumerate(group["params"]):
                if parameter.requires_grad and parameter.dtype == torch.float16:
                    master = group["params"][place] = parameter.detach().float().requires_grad_()
                    self.pairs.append((parameter, master))
                    if parameter in optimizer.state:
                        state = optimizer.state.pop(parameter)
                        optimizer.state[master] = {key: _widened(value) for key, value in state.items()}

    def copy_to_model(self) -> None:
        for parameter, master in self.pairs:
            parameter.data.copy_(master.data)


def _widened(value: Any) -> Any:
    return value.float() if isinstance(value, Tensor) and value.dtype == torch.float16 else value


def clear_gradients(parameters: Iterable[Tensor], to_none: bool) -> None:
    for parameter in parameters:
        if to_none:
            parameter.grad = None
        elif parameter.grad is not None:
            parameter.grad = parameter.grad.detach().zero_()
