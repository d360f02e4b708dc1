"""What COMPATSHIM_DEVICE=cpu costs a training step, as a ratio to the same step on the CPU with the shim off."""

import os
import statistics
import time

os.environ["COMPATSHIM_DEVICE"] = "cpu"

import torch
from torch import nn

import compatshim

ROUNDS = 40


def main() -> None:
    torch.set_num_threads(1)
    blocks = [nn.Sequential(nn.Conv1d(64, 64, 3, padding=1), nn.BatchNorm1d(64), nn.ReLU()) for _ in range(6)]
    model = nn.Sequential(*blocks, nn.TransformerEncoderLayer(64, 4, 128))
    optimizer, batch = torch.optim.Adam(model.parameters()), torch.randn(8, 64, 64)

    def step(device: str) -> float:
        start = time.process_time()
        x = batch.to(device, non_blocking=True)
        optimizer.zero_grad()
        (torch.ones(1, device=device) - model(x)).masked_fill(x > 1, 0).square().mean().backward()
        optimizer.step()
        return time.process_time() - start

    def on() -> float:
        return min(step("cuda") for _ in range(5))

    def off() -> float:
        with compatshim.disabled("*"):
            return min(step("cpu") for _ in range(5))

    times = [(off(), on()) for _ in range(ROUNDS)]
    base, ratio = statistics.median(a for a, _ in times), statistics.median(b / a for a, b in times)
    print(f"torch {torch.__version__}: a step of {base * 1e3:.1f} ms takes {ratio:.3f}x; the limit is 1.05x")


if __name__ == "__main__":
    main()
