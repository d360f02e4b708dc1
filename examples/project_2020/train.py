"""Learns in which quarter of an image the bright pixel is. Written as code was in 2020, and never to be ported."""

import os

import numpy as np
import torch
import torch.nn.functional as F
import yaml
from easydict import EasyDict
from torch import nn
from torch._six import inf
from torch.utils.data import DataLoader, TensorDataset

SIDE = 8


def make_data(count):
    images = np.random.rand(count, SIDE * SIDE).astype(np.float)
    spots = torch.from_numpy(np.random.randint(SIDE * SIDE, size=count))
    images[np.arange(count), spots.numpy()] += 6
    # Until torch 1.5 this division rounded down.
    rows, columns = spots / SIDE, spots % SIDE
    labels = rows / (SIDE // 2) * 2 + columns / (SIDE // 2)
    return TensorDataset(torch.from_numpy(images).float().view(-1, 1, SIDE, SIDE), labels)


def correct_in_top(output, target, k):
    ranked = output.topk(k, 1)[1].t()
    return ranked.eq(target.view(1, -1).expand_as(ranked))[:k].view(-1).float().sum().item()


def main():
    with open(os.path.join(os.path.dirname(__file__), "config.yaml")) as file:
        config = EasyDict(yaml.load(file))
    np.random.seed(config.seed)
    torch.manual_seed(config.seed)
    loader = DataLoader(make_data(config.samples), config.batch_size, shuffle=True)
    model = nn.Sequential(nn.Conv2d(1, 4, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(64, 4))
    device = "cuda" if torch.cuda.is_available() else "cpu"
    model.to(device)
    optimizer = torch.optim.SGD(model.parameters(), lr=config.lr, momentum=0.5)
    scheduler = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, verbose=True)
    best = inf
    for epoch in range(1, config.epochs + 1):
        total = hits = 0
        for images, labels in loader:
            images, labels = images.to(device), labels.to(device)
            output = model(images)
            loss = F.cross_entropy(output, labels)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            total += loss.item() / len(loader)
            hits += correct_in_top(output, labels, 2)
        scheduler.step(total)
        best = min(best, total)
        print(f"epoch {epoch} loss {total:.5f} top-2 {hits / config.samples:.0%}")


if __name__ == "__main__":
    main()
