"""The largest value and the product of each slot, without gradients. torch 2 has an operator for them."""

from typing import List

import torch
from torch import Tensor

if not torch.__version__.startswith("1."):

    def largest(values: Tensor, index: Tensor, dim: int, sizes: List[int]) -> Tensor:
        """An empty slot holds 0."""
        return values.new_zeros(sizes).scatter_reduce_(dim, index, values, "amax", include_self=False)

    def multiply_into(out: Tensor, values: Tensor, index: Tensor, dim: int) -> Tensor:
        return out.scatter_reduce_(dim, index, values, "prod")

else:

    def largest(values: Tensor, index: Tensor, dim: int, sizes: List[int]) -> Tensor:
        """Sorts by slot and then by value, and keeps the last of each slot."""
        length, slots = values.size(dim), sizes[dim]
        order = (index * length + values.argsort(dim).argsort(dim)).argsort(dim)
        slot = index.gather(dim, order)
        following = torch.cat([slot.narrow(dim, 1, length - 1), slot.narrow(dim, 0, 1) * 0 - 1], dim)
        with_spare = [size for size in sizes]  # noqa: C416
        with_spare[dim] = slots + 1
        out = values.new_zeros(with_spare)
        out.scatter_(dim, slot.masked_fill(slot == following, slots), values.gather(dim, order))
        return out.narrow(dim, 0, slots)

    def multiply_into(out: Tensor, values: Tensor, index: Tensor, dim: int) -> Tensor:
        """Integers go through float64, which is exact up to 2**53."""
        return out.double().scatter_(dim, index, values.double(), reduce="multiply").to(out.dtype)
