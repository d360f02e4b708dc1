"""The Fourier transforms of torch 1.7, where a complex number is a last dimension of two reals."""

from __future__ import annotations

from typing import Any, Sequence

import torch


def as_complex(input: Any) -> Any:
    if input.dim() == 0 or input.size(-1) != 2:
        raise RuntimeError(f"expected real and imaginary parts in a last dimension of 2; got shape {input.shape}")
    return torch.complex(input[..., 0], input[..., 1])


def _options(signal: Any, signal_ndim: int, normalized: bool) -> dict[str, Any]:
    if not 1 <= signal_ndim <= min(3, signal.dim()):
        raise RuntimeError(f"signal_ndim must be 1, 2 or 3, and the signal has {signal.dim()}; got {signal_ndim}")
    return {"dim": tuple(range(-signal_ndim, 0)), "norm": "ortho" if normalized else "backward"}


def _as_real(spectrum: Any) -> Any:
    return torch.stack([spectrum.real, spectrum.imag], dim=-1).contiguous()


def fft(input: Any, signal_ndim: int, normalized: bool = False) -> Any:
    signal = as_complex(input)
    return _as_real(torch.fft.fftn(signal, **_options(signal, signal_ndim, normalized)))


def ifft(input: Any, signal_ndim: int, normalized: bool = False) -> Any:
    spectrum = as_complex(input)
    return _as_real(torch.fft.ifftn(spectrum, **_options(spectrum, signal_ndim, normalized)))


def rfft(input: Any, signal_ndim: int, normalized: bool = False, onesided: bool = True) -> Any:
    if not input.is_floating_point():
        raise RuntimeError(f"rfft expects a real floating tensor; got {input.dtype}")
    transform = torch.fft.rfftn if onesided else torch.fft.fftn
    return _as_real(transform(input, **_options(input, signal_ndim, normalized)))


def irfft(
    input: Any, signal_ndim: int, normalized: bool = False, onesided: bool = True, signal_sizes: Sequence[int] = ()
) -> Any:
    spectrum = as_complex(input)
    options = _options(spectrum, signal_ndim, normalized)
    *leading, bins = spectrum.shape[-signal_ndim:]
    # A one-sided spectrum fits two lengths; without signal_sizes the odd one was assumed.
    lengths = (2 * bins - 1, 2 * bins - 2) if onesided else (bins,)
    sizes = list(signal_sizes or (*leading, lengths[0]))
    if sizes[:-1] != leading or sizes[-1] not in lengths:
        raise RuntimeError(f"signal_sizes {sizes} do not fit a spectrum of shape {list(spectrum.shape)}")
    return torch.fft.irfftn(spectrum, s=sizes, **options).contiguous()
