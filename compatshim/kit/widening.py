"""Does 16-bit work in float32 and rounds once."""

from __future__ import annotations

from typing import Any, Callable, Iterator, Sequence


def is_16_bit(tensor: Any) -> bool:
    return tensor.dtype.is_floating_point and tensor.element_size() == 2


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, (list, tuple)):
        for item in value:
            yield from leaves(item)
    else:
        yield value


def mapped(function: Callable[[Any], Any], value: Any) -> Any:
    """Through lists, tuples, torch's named results and keyword dicts."""
    if isinstance(value, dict):
        return {key: mapped(function, item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return type(value)([mapped(function, item) for item in value])
    return function(value)


def in_float32(stock: Any, dtype: Any, args: Sequence[Any], kwargs: dict[str, Any], written: Sequence[int] = ()) -> Any:
    """`written` lists the positions of the arguments that the operator changes in place."""
    import torch

    def widen(value: Any) -> Any:
        if value is dtype:
            return torch.float32
        return value.float() if isinstance(value, torch.Tensor) and value.dtype == dtype else value

    def narrow(value: Any) -> Any:
        return value.to(dtype) if isinstance(value, torch.Tensor) and value.dtype == torch.float32 else value

    wide_args = mapped(widen, tuple(args))
    result = stock(*wide_args, **mapped(widen, kwargs))
    for position in written:
        for given, wide in zip(leaves(args[position : position + 1]), leaves(wide_args[position : position + 1])):
            if given is not wide:
                given.copy_(wide)
            if result is wide and given is not None:
                return given
    return mapped(narrow, result)


def written_to(out: Any, result: Any) -> Any:
    """Honours an operator's `out=`, which may be None."""
    if out is None:
        return result
    targets = [target.resize_(value.shape).copy_(value) for target, value in zip(leaves(out), leaves(result))]
    return result._make(targets) if hasattr(result, "_make") else out


def filled_through_float32(stock: Any, tensor: Any, *args: Any, **kwargs: Any) -> Any:
    """For the initializers, which fill their first argument."""
    import torch

    with torch.no_grad():
        wide = torch.empty_like(tensor, dtype=torch.float32, memory_format=torch.contiguous_format)
        tensor.copy_(stock(wide, *args, **kwargs))
    return tensor
