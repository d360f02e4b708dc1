from __future__ import annotations

from importlib import import_module
from types import ModuleType
from typing import Any

from compatshim import Call, Changes, Patch

from .._tables import missing_name_errors
from ._rebuilt import provide

FUNCTIONS = ["ifft", "irfft", "rfft"]


def apply(changes: Changes, torch: Any) -> None:
    for name in FUNCTIONS:
        provide(changes, torch, "_fourier", name)
    for name in ["fft", *FUNCTIONS]:
        provide(changes, torch.Tensor, "_fourier", name)

    # Code that finds torch.rfft goes on to call torch.fft, which is a module now.
    class CallableModule(ModuleType):
        def __call__(self, *args: Any, **kwargs: Any) -> Any:
            from ._fourier import fft

            changes.note_use()
            return fft(*args, **kwargs)

        def __reduce__(self) -> Any:  # cloudpickle knows only the exact module type.
            return import_module, (self.__name__,)

    module, stock_class = torch.fft, type(torch.fft)
    module.__class__ = CallableModule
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
        *missing_name_errors({"torch": FUNCTIONS}),
        r"'Tensor' object has no attribute 'i?r?fft'",
        r"(?s)torch\.fft\(.*'module' object is not callable",
    ],
    calls=[Call("torch.fft")],
    releases=">=1.8",
    probe=lambda torch: "rfft" not in vars(torch),
    apply=apply,
    reproducer=reproduce,
)
