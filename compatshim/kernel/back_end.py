"""What routing and autograd ask of a device's kernel. The module `kernel/<device type>/back_end.py` provides it."""

from __future__ import annotations

from typing import Optional, Protocol, Tuple

import torch

# The running mean and variance.
Running = Tuple[Optional[torch.Tensor], Optional[torch.Tensor]]
# Those of the input, the weight and the bias. One that is not wanted is None.
Gradients = Tuple[Optional[torch.Tensor], Optional[torch.Tensor], Optional[torch.Tensor]]

# The forward pass saves these float64 values for each channel: the mean in two parts, and 1 / standard deviation.
SAVED_PER_CHANNEL = 3


class BackEnd(Protocol):
    def can_read(self, tensor: torch.Tensor) -> bool:
        """Whether this is an ordinary floating tensor on the back end's device."""

    def beats_stock(self, input: torch.Tensor, training: bool) -> bool:
        """Whether `torch.batch_norm_fast` should take a healthy call with this input."""

    def forward(
        self,
        input: torch.Tensor,
        weight: torch.Tensor | None,
        bias: torch.Tensor | None,
        running: Running,
        output: torch.Tensor,
        saved: torch.Tensor | None,
        training: bool,
        momentum: float,
        eps: float,
    ) -> None:
        """Fills `output` and `saved`, and in training updates the running statistics."""

    def backward(
        self,
        grad_output: torch.Tensor,
        input: torch.Tensor,
        weight: torch.Tensor | None,
        saved: torch.Tensor,
        gradients: Gradients,
        training: bool,
    ) -> None:
        """Fills `gradients`."""
