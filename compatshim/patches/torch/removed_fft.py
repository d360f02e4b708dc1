from __future__ import annotations

from importlib import import_module
from types import ModuleType
from typing import Any

from compatshim import Call, Changes, Patch
from compatshim.kit import caller, missing_name_errors

from ._rebuilt import provide

FUNCTIONS = ["ifft", "irfft", "rfft"]


def transforms() -> Any:
    from . import _fourier

    return _fourier


def apply(changes: Changes, torch: Any) -> None:
    for name in FUNCTIONS:
        provide(changes, torch, transforms, name)
    for name in ["fft", *FUNCTIONS]:
        provide(changes, torch.Tensor, transforms, name)

    def call(self: Any, *args: Any, **kwargs: Any) -> Any:
        if caller.has_fallback(TypeError, "torch"):
            raise TypeError("'module' object is not callable")
        changes.note_use()
        return transforms().fft(*args, **kwargs)

    def reduce(self: Any) -> Any:  # cloudpickle knows only the exact module type.
        return import_module, (self.__name__,)

    # The function torch.fft has become a module.
    module, stock_class = torch.fft, type(torch.fft)
    module.__class__ = type("module", (ModuleType,), {"__call__": call, "__reduce__": reduce, "__module__": "builtins"})
    changes.on_undo(lambda: setattr(module, "__class__", stock_class))


def reproduce() -> None:
    import torch

    signal = torch.tensor([1.0, 2.0, 3.0, 4.0])
    spectrum = torch.rfft(signal, 1)
    assert spectrum.tolist() == [[10.0, 0.0], [-2.0, 2.0], [-2.0, 0.0]]
    assert torch.allclose(torch.irfft(spectrum, 1, signal_sizes=[4]), signal)
    assert torch.allclose(torch.ifft(torch.fft(spectrum, 1), 1), spectrum, atol=1e-5)


PATCH = Patch(
    "torch.removed_fft",
    fault="torch 1.8 removed the functions `torch.rfft`, `irfft`, `fft` and `ifft`.",
    fix="Rebuilds them in 1 to 3 dimensions, as functions and Tensor methods, with real and imaginary parts in a "
    "last dimension of two. The `torch.fft` module becomes callable.",
    remedy="Use the functions in the `torch.fft` module with `torch.view_as_real` and `torch.view_as_complex`.",
    link="https://github.com/pytorch/pytorch/wiki/The-torch.fft-module-in-PyTorch-1.7",
    symptoms=[
        missing_name_errors("torch", FUNCTIONS),
        r"'Tensor' object has no attribute 'i?r?fft'",
        r"(?s)torch\.fft\(.*'module' object is not callable",
    ],
    calls=[Call("torch.fft")],
    releases=">=1.8",
    probe=lambda torch: "rfft" not in vars(torch),
    apply=apply,
    reproducer=reproduce,
)
