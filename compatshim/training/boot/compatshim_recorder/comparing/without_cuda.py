"""Runs an old torch's requests for CUDA on the CPU, as COMPATSHIM_DEVICE does where compatshim can be installed."""

import functools
import sys
import types
from typing import Any

from .. import hooks
from .project import is_in_the_project

_FACTORIES = (
    "arange as_tensor empty empty_like eye full full_like hann_window linspace logspace normal ones ones_like rand "
    "rand_like randint randint_like randn randn_like randperm range sparse_coo_tensor tensor zeros zeros_like"
).split()
_TYPES = [dtype + "Tensor" for dtype in "Bool Byte Char Double Float Half Int Long Short".split()]
_ANSWERS = {
    "current_device": 0,
    "empty_cache": None,
    "get_device_name": "cpu in place of CUDA",
    "get_device_properties": types.SimpleNamespace(name="cpu in place of CUDA", total_memory=2**34, major=7, minor=0),
    "max_memory_allocated": 0,
    "memory_allocated": 0,
    "memory_cached": 0,
    "memory_reserved": 0,
    "set_device": None,
    "synchronize": None,
}


def prepare(project: str) -> None:
    hooks.after_import("torch", functools.partial(_redirect, project))


def _redirect(project: str, torch: Any) -> None:
    def for_the_project(answer: Any) -> Any:
        """Libraries get the truth, and take their own paths for the CPU."""
        return lambda stock: answer if is_in_the_project(sys._getframe(2).f_code.co_filename, project) else stock()

    hooks.wrap(torch.cuda, "is_available", for_the_project(True))
    hooks.wrap(torch.cuda, "device_count", for_the_project(1))
    for name, answer in _ANSWERS.items():
        hooks.wrap(torch.cuda, name, functools.partial(_constant, answer))
    for name in "manual_seed", "manual_seed_all":
        hooks.wrap(torch.cuda, name, functools.partial(_seed_if_unseeded, torch))
    hooks.wrap(torch.cuda.device, "__init__", lambda _, guard, device: guard.__dict__.update(idx=-1, prev_idx=-1))
    for name in _TYPES:
        for on_the_gpu, on_the_cpu in (torch.cuda, torch), (torch.cuda.sparse, torch.sparse):
            if hasattr(on_the_cpu, name):
                setattr(on_the_gpu, name, getattr(on_the_cpu, name))
    tables = getattr(torch.jit, "_builtins", torch.jit)
    for name in _FACTORIES:
        hooks.wrap(torch, name, _on_the_cpu)
        if hasattr(tables, "_register_builtin") and hasattr(torch, name):
            tables._register_builtin(getattr(torch, name), "aten::" + name)
    _redirect_tensors(torch.Tensor)
    hooks.wrap(torch, "set_default_tensor_type", lambda stock, kind: stock(_cpu_type(kind)))
    hooks.wrap(torch.serialization, "default_restore_location", lambda _, storage, location: storage)
    torch.storage._StorageBase.cuda = lambda storage, *_, **__: storage
    hooks.wrap(torch.distributed, "init_process_group", _with_gloo)
    hooks.wrap(torch.nn.parallel.DistributedDataParallel, "__init__", _without_device_ids)
    if hasattr(torch.nn, "SyncBatchNorm"):  # It refuses the CPU. With one process it is a plain batch norm.
        torch.nn.SyncBatchNorm.convert_sync_batchnorm = staticmethod(lambda module, *_, **__: module)


def _redirect_tensors(tensor_class: Any) -> None:
    stock_to, stock_type = tensor_class.to, tensor_class.type

    def moved(tensor: Any, *_: Any, **__: Any) -> Any:
        """A real move copies. What has a gradient stays as it is, so that a leaf remains one."""
        return tensor if tensor.requires_grad or tensor.is_sparse or tensor.is_shared() else tensor.clone()

    def to(tensor: Any, *args: Any, **kwargs: Any) -> Any:
        if args and _is_cuda(args[0]):
            return moved(stock_to(tensor, "cpu", *args[1:], **kwargs))
        if _is_cuda(kwargs.get("device")):
            return moved(_on_the_cpu(stock_to, tensor, **kwargs))
        return stock_to(tensor, *args, **kwargs)

    tensor_class.cuda = tensor_class.cpu = moved
    tensor_class.to = to
    tensor_class.pin_memory = lambda tensor: tensor
    tensor_class.type = lambda tensor, *args, **kwargs: stock_type(tensor, *map(_cpu_type, args), **kwargs)


def _constant(answer: Any, *_: Any, **__: Any) -> Any:
    return answer


def _seed_if_unseeded(torch: Any, stock: Any, seed: Any) -> None:
    if torch.initial_seed() == 0:
        torch.default_generator.manual_seed(int(seed))


def _is_cuda(device: Any) -> bool:
    is_a_name = isinstance(device, str) or type(device).__name__ == "device"
    return type(device) is int or (is_a_name and str(device).startswith("cuda"))


def _cpu_type(kind: Any) -> Any:
    return kind.replace(".cuda", "") if isinstance(kind, str) else kind


def _on_the_cpu(stock: Any, *args: Any, **kwargs: Any) -> Any:
    if _is_cuda(kwargs.get("device")):
        kwargs["device"] = "cpu"
    kwargs.pop("pin_memory", None)
    return stock(*args, **kwargs)


def _with_gloo(stock: Any, backend: Any, *args: Any, **kwargs: Any) -> Any:
    return stock("gloo", *args, **kwargs)


def _without_device_ids(stock: Any, self: Any, module: Any, *_: Any, **options: Any) -> None:
    stock(self, module, **dict(options, device_ids=None, output_device=None))
