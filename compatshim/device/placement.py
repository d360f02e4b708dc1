"""Where tensors are made, moved and loaded."""

from __future__ import annotations

from typing import Any

import torch

from compatshim import Changes
from compatshim.kit import always

from . import target
from .target import is_cuda, redirected, usable_device
from .wrapping import answer, do_nothing, edit_arguments, has, redirect_operator

#: What takes `device=`. A test compares these with torch's own list of operators.
FUNCTIONS = (
    "arange as_tensor asarray bartlett_window blackman_window empty empty_like empty_permuted empty_quantized "
    "empty_strided eye from_file full full_like hamming_window hann_window kaiser_window linspace logspace normal ones "
    "ones_like rand rand_like randint randint_like randn randn_like randperm range scalar_tensor sparse_bsc_tensor "
    "sparse_bsr_tensor sparse_compressed_tensor sparse_coo_tensor sparse_csc_tensor sparse_csr_tensor tensor "
    "nested_tensor tril_indices triu_indices zeros zeros_like"
).split()
METHODS = "new new_empty new_empty_strided new_full new_ones new_tensor new_zeros".split()
FFT_FUNCTIONS = "fftfreq", "rfftfreq"


def apply(changes: Changes) -> None:
    for owner, names in (torch, FUNCTIONS), (torch.Tensor, METHODS), (torch.fft, FFT_FUNCTIONS):
        for name in names:
            if has(owner, name):
                redirect_operator(changes, owner, name, when=_makes_on_cuda, fix=_make_on_target)
    redirect_operator(changes, torch.Tensor, "to", when=_moves_to_cuda, fix=_move_to_target)
    redirect_operator(changes, torch.Tensor, "cuda", when=always, fix=_cuda)
    answer(changes, torch.Tensor, "pin_memory", _itself)
    answer(changes, torch.Tensor, "record_stream", do_nothing)
    # Module.to reads its arguments with this, which refuses a bare index where there is no accelerator.
    changes.wrap(
        torch._C._nn,
        "_parse_to",
        when=lambda *args, **kwargs: _moves_to_cuda(None, *args, **kwargs),
        fix=lambda stock, *args, **kwargs: _move_to_target(lambda _, *a, **k: stock(*a, **k), None, *args, **kwargs),
    )
    edit_arguments(changes, torch, "set_default_device", _redirect("device"))
    edit_arguments(changes, getattr(torch, "nested", None), "nested_tensor", _redirect("device"))
    edit_arguments(changes, torch.utils.data.DataLoader, "__init__", _without_pinning)
    _redirect_loading(changes)


def _makes_on_cuda(*_: Any, device: Any = None, pin_memory: bool = False, **__: Any) -> bool:
    return pin_memory is True or (device is not None and is_cuda(device))


def _make_on_target(stock: Any, /, *args: Any, **kwargs: Any) -> Any:
    kwargs.pop("pin_memory", None)
    return stock(*args, **{**kwargs, "device": redirected(kwargs.get("device"))})


def _moves_to_cuda(tensor: Any, first: Any = None, /, *_: Any, device: Any = None, **__: Any) -> bool:
    return is_cuda(device if first is None else first)


def _move_to_target(stock: Any, tensor: Any, /, *args: Any, **kwargs: Any) -> Any:
    if args:
        return stock(tensor, usable_device(), *args[1:], **kwargs)
    return stock(tensor, **{**kwargs, "device": usable_device()})


def _cuda(stock: Any, tensor: Any, device: Any = None, non_blocking: bool = False, **options: Any) -> Any:
    return tensor.to(usable_device(), non_blocking=bool(non_blocking), **options)


def _itself(thing: Any, *_: Any, **__: Any) -> Any:
    return thing


def _redirect(name: str) -> Any:
    def edit(arguments: dict[str, Any]) -> None:
        if name in arguments:
            arguments[name] = redirected(arguments[name])

    return edit


def _without_pinning(arguments: dict[str, Any]) -> None:
    if arguments.get("pin_memory"):
        arguments["pin_memory"] = False
    if is_cuda(arguments.get("pin_memory_device")):
        arguments["pin_memory_device"] = ""


def _redirect_loading(changes: Changes) -> None:
    serialization = torch.serialization
    changes.wrap(
        serialization,
        "default_restore_location",
        when=lambda storage, location: is_cuda(location),
        fix=lambda stock, storage, location: stock(storage, str(usable_device())),
    )
    # For `map_location=lambda storage, location: storage.cuda(0)`. Releases differ in which of these they have.
    for name in "_StorageBase", "TypedStorage", "_TypedStorage":
        storage_class = getattr(torch.storage, name, None)
        answer(changes, storage_class, "cuda", _storage_on_target)
        answer(changes, storage_class, "pin_memory", _itself)
    edit_arguments(changes, torch.jit._serialization, "validate_map_location", _load_archive_on_target)


def _storage_on_target(storage: Any, *_: Any, **__: Any) -> Any:
    return storage if target.is_cpu() else torch.serialization.default_restore_location(storage, "cuda")


def _load_archive_on_target(arguments: dict[str, Any]) -> None:
    """An archive is read in C++, so the devices that it names can only be overridden all at once."""
    location = arguments.get("map_location")
    if is_cuda(location) or (location is None and target.is_cpu()):
        arguments["map_location"] = usable_device()
