"""Passes one step's tensors from the old run to the new one through a file, in a form that every torch can read."""

import ctypes
import json
import os
import sys
import time
from typing import Any, Dict, Iterator, Tuple

#: The files that tell of the other side. The recorder makes the first two.
LEADER_ENDED, FOLLOWER_ENDED, LEADER_WAITS = "leader-ended", "follower-ended", "leader-waits"


def send(folder: str, name: str, tensors: Dict[str, Any], most_bytes: int) -> None:
    """Waits while the steps that have not been read would take more than `most_bytes` with this one."""
    size = sum(tensor.numel() * max(4, tensor.element_size()) for tensor in tensors.values())
    while not os.path.exists(os.path.join(folder, FOLLOWER_ENDED)):
        unread = _unread_bytes(folder)
        if not unread or unread + size <= most_bytes:
            return _write(os.path.join(folder, name + ".step"), tensors)
        open(os.path.join(folder, LEADER_WAITS), "w").close()
        time.sleep(0.05)


def receive(folder: str, name: str) -> Iterator[Tuple[str, Any]]:
    """Yields nothing if the old run has ended without that step."""
    path = os.path.join(folder, name + ".step")
    while not (os.path.exists(path) or os.path.exists(os.path.join(folder, LEADER_ENDED))):
        time.sleep(0.05)
    if not os.path.exists(path):
        return
    torch = sys.modules["torch"]
    with open(path, "rb") as file:
        for line in iter(file.readline, b""):
            key, shape, is_double = json.loads(line.decode())
            tensor = torch.empty(shape, dtype=torch.float64 if is_double else torch.float32)
            if tensor.numel():
                file.readinto(_bytes_of(tensor))
            yield key, tensor
    os.remove(path)


def _write(path: str, tensors: Dict[str, Any]) -> None:
    with open(path + ".draft", "wb") as file:
        for key, tensor in tensors.items():
            is_double = tensor.element_size() == 8
            tensor = (tensor if is_double else tensor.float()).contiguous()
            file.write(json.dumps([key, list(tensor.shape), is_double]).encode() + b"\n")
            if tensor.numel():
                file.write(_bytes_of(tensor))
    os.rename(path + ".draft", path)


def _bytes_of(tensor: Any) -> Any:
    return (ctypes.c_char * (tensor.numel() * tensor.element_size())).from_address(tensor.data_ptr())


def _unread_bytes(folder: str) -> int:
    total = 0
    for name in os.listdir(folder):
        try:
            total += os.path.getsize(os.path.join(folder, name)) if name.endswith(".step") else 0
        except FileNotFoundError:  # It has just been read.
            pass
    return total
