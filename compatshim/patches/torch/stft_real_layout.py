from __future__ import annotations

from typing import Any

from compatshim import Call, Changes, Patch
from compatshim.kit.operators import wrap_operator
from compatshim.kit.probes import still_raises

WINDOW, RETURN_COMPLEX = 3, 8  # Positions among stft's arguments after the input.
USES_OF_COMPLEX_NUMBERS = ".abs", ".angle", ".conj", ".real", "abs()", "angle()", "real()"


def stft_is_ambiguous(input: Any, *args: Any, **kwargs: Any) -> bool:
    window = args[WINDOW] if len(args) > WINDOW else kwargs.get("window")
    return_complex = args[RETURN_COMPLEX] if len(args) > RETURN_COMPLEX else kwargs.get("return_complex")
    return return_complex is None and not input.is_complex() and (window is None or not window.is_complex())


def stft(stock: Any, input: Any, *args: Any, **kwargs: Any) -> Any:
    import torch

    from compatshim.kit import caller

    if caller.use_of_result("torch") in USES_OF_COMPLEX_NUMBERS:  # Today's code that has forgotten the argument.
        return stock(input, *args, **kwargs)
    return torch.view_as_real(stock(input, *args[:RETURN_COMPLEX], **{**kwargs, "return_complex": True}))


def istft_gets_real_layout(input: Any, *args: Any, **kwargs: Any) -> bool:
    import torch

    return input.dtype in (torch.float32, torch.float64) and input.dim() >= 3 and input.size(-1) == 2


def istft(stock: Any, input: Any, *args: Any, **kwargs: Any) -> Any:
    from ._fourier import as_complex

    return stock(as_complex(input), *args, **kwargs)


def apply(changes: Changes, torch: Any) -> None:
    wrap_operator(changes, torch, "stft", when=stft_is_ambiguous, fix=stft)
    wrap_operator(
        changes, torch, "istft", when=istft_gets_real_layout, fix=istft, also_on=[torch.functional], warns=True
    )


def has_fault(torch: Any) -> bool:
    return still_raises(lambda: torch.stft(ones := torch.ones(2, device="cpu"), 2, 1, window=ones, center=False))


def reproduce() -> None:
    import torch

    signal, window = torch.arange(64.0, dtype=torch.float64).sin(), torch.ones(8, dtype=torch.float64)
    spectrum = torch.stft(signal, 8, hop_length=4, window=window)
    assert spectrum.shape == (5, 17, 2)
    assert torch.allclose(spectrum[:, 1], torch.view_as_real(torch.fft.rfft(signal[:8])))
    assert torch.allclose(torch.istft(spectrum, 8, hop_length=4, window=window, length=64), signal)


PATCH = Patch(
    "torch.stft_real_layout",
    fault="Since torch 2.0 `stft` demands `return_complex`, and `istft` refuses the real layout (..., 2).",
    fix="Without `return_complex`, `stft` of a real signal gives the real layout, and `istft` takes it.",
    remedy="Pass `return_complex=True`, and convert with `torch.view_as_real` and `torch.view_as_complex`.",
    link="https://docs.pytorch.org/docs/stable/generated/torch.stft.html",
    symptoms=[r"stft requires the return_complex parameter", r"istft requires a complex-valued input tensor"],
    calls=[Call("torch.stft", without="return_complex")],
    releases=">=2.0",
    probe=has_fault,
    apply=apply,
    reproducer=reproduce,
)
