"""Where tensors are made, moved and loaded."""

from __future__ import annotations

from functools import partial
from typing import Any

import torch

from compatshim import Changes
from compatshim.kit import always

from . import copies, random_state, target
from .target import is_cuda, means_the_gpu, means_the_host, redirected, usable_device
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
                redirect_operator(changes, owner, name, when=_makes_on_cuda, fix=partial(_make_on_target, name))
    redirect_operator(changes, torch.Tensor, "to", when=_moves_to_cuda, fix=_move_to_target)
    if target.is_cpu():
        redirect_operator(changes, torch.Tensor, "to", when=_moves_to_the_host, fix=_move_to_the_host)
        redirect_operator(changes, torch.Tensor, "cpu", when=always, fix=_move_to_the_host)
    redirect_operator(changes, torch.Tensor, "cuda", when=always, fix=_cuda)
    answer(changes, torch.Tensor, "pin_memory", _itself)
    answer(changes, torch.Tensor, "record_stream", do_nothing)
    # Module.to reads its arguments with this, which refuses a bare index where there is no accelerator.
    changes.wrap(torch._C._nn, "_parse_to", when=_names_a_side, fix=_parse_to)
    edit_arguments(changes, torch, "set_default_device", _redirect("device"))
    edit_arguments(changes, getattr(torch, "nested", None), "nested_tensor", _redirect("device"))
    edit_arguments(changes, torch.utils.data.DataLoader, "__init__", _without_pinning)
    _redirect_loading(changes)


def _makes_on_cuda(*_: Any, device: Any = None, pin_memory: bool = False, **__: Any) -> bool:
    return pin_memory is True or (device is not None and means_the_gpu(device))


def _make_on_target(name: str, stock: Any, /, *args: Any, **kwargs: Any) -> Any:
    kwargs.pop("pin_memory", None)
    if not means_the_gpu(kwargs.get("device")):
        return stock(*args, **kwargs)
    make = partial(stock, *args, **{**kwargs, "device": usable_device()})
    if name in ("as_tensor", "asarray"):
        return copies.moved(args[0] if args else None, make(), copies.GPU)
    is_a_draw = name.startswith(("rand", "normal")) and kwargs.get("generator") is None
    return copies.placed(random_state.draw_on_the_gpu(make) if is_a_draw else make(), copies.GPU)


def _moves_to_cuda(tensor: Any, first: Any = None, /, *_: Any, device: Any = None, **__: Any) -> bool:
    return means_the_gpu(device if first is None else first)


def _moves_to_the_host(tensor: Any, first: Any = None, /, *_: Any, device: Any = None, **__: Any) -> bool:
    return means_the_host(device if first is None else first)


def _with_device(device: Any, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    return function(device, *args[1:], **kwargs) if args else function(**{**kwargs, "device": device})


def _move_to_target(stock: Any, tensor: Any, /, *args: Any, **kwargs: Any) -> Any:
    return copies.moved(tensor, _with_device(usable_device(), partial(stock, tensor), args, kwargs), copies.GPU)


def _move_to_the_host(stock: Any, tensor: Any, /, *args: Any, **kwargs: Any) -> Any:
    return copies.moved(tensor, stock(tensor, *args, **kwargs), copies.HOST)


def _names_a_side(*args: Any, **kwargs: Any) -> bool:
    return _moves_to_cuda(None, *args, **kwargs) or _moves_to_the_host(None, *args, **kwargs)


def _parse_to(stock: Any, /, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
    device = usable_device() if _moves_to_cuda(None, *args, **kwargs) else target.HOST_DEVICE
    return (device, *_with_device(device, stock, args, kwargs)[1:])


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
