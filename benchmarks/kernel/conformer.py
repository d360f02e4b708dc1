"""A whole training step of a Conformer-style block, to show what the kernel is worth among matrix products."""

from __future__ import annotations

from typing import Callable

import torch
from torch import nn

BATCH, FRAMES, WIDTH = 8, 400, 144


def feed_forward() -> nn.Module:
    return nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 4 * WIDTH), nn.SiLU(), nn.Linear(4 * WIDTH, WIDTH))


class Block(nn.Module):
    """The convolution module opens with a BatchNorm, which gets the transposed activation."""

    def __init__(self) -> None:
        super().__init__()
        self.first, self.last = feed_forward(), feed_forward()
        self.norm, self.attention = nn.LayerNorm(WIDTH), nn.MultiheadAttention(WIDTH, 4)
        self.convolution = nn.Sequential(
            nn.BatchNorm1d(WIDTH),
            nn.Conv1d(WIDTH, 2 * WIDTH, 1),
            nn.GLU(dim=1),
            nn.Conv1d(WIDTH, WIDTH, 15, padding=7, groups=WIDTH),
            nn.BatchNorm1d(WIDTH),
            nn.SiLU(),
            nn.Conv1d(WIDTH, WIDTH, 1),
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = x + self.first(x) / 2
        query = self.norm(x).transpose(0, 1)
        x = x + self.attention(query, query, query, need_weights=False)[0].transpose(0, 1)
        x = x + self.convolution(x.transpose(1, 2)).transpose(1, 2)
        return x + self.last(x) / 2


def training_step() -> Callable[[], None]:
    block, x = Block(), torch.randn(BATCH, FRAMES, WIDTH)
    optimizer = torch.optim.SGD(block.parameters(), lr=1e-3)

    def step() -> None:
        optimizer.zero_grad()
        block(x).square().mean().backward()
        optimizer.step()

    return step
