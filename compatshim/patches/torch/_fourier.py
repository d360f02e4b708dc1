"""The Fourier transforms of torch 1.7, where a complex number is a last dimension of two reals.

Written in the subset of Python that TorchScript compiles, because libraries call these from scripted functions.
"""

from typing import List, Optional

import torch
from torch import Tensor


def as_complex(input: Tensor) -> Tensor:
    if input.dim() == 0 or input.size(-1) != 2:
        raise RuntimeError(f"expected real and imaginary parts in a last dimension of 2; got shape {input.shape}")
    return torch.complex(input[..., 0], input[..., 1])


def _as_real(spectrum: Tensor) -> Tensor:
    return torch.stack([torch.real(spectrum), torch.imag(spectrum)], dim=-1).contiguous()


def _last(signal_ndim: int, signal: Tensor) -> List[int]:
    if signal_ndim < 1 or signal_ndim > min(3, signal.dim()):
        raise RuntimeError(f"signal_ndim must be 1, 2 or 3, and the signal has {signal.dim()}; got {signal_ndim}")
    return list(range(-signal_ndim, 0))


def _norm(normalized: bool) -> str:
    return "ortho" if normalized else "backward"


def fft(input: Tensor, signal_ndim: int, normalized: bool = False) -> Tensor:
    signal = as_complex(input)
    return _as_real(torch.fft.fftn(signal, dim=_last(signal_ndim, signal), norm=_norm(normalized)))


def ifft(input: Tensor, signal_ndim: int, normalized: bool = False) -> Tensor:
    spectrum = as_complex(input)
    return _as_real(torch.fft.ifftn(spectrum, dim=_last(signal_ndim, spectrum), norm=_norm(normalized)))


def rfft(input: Tensor, signal_ndim: int, normalized: bool = False, onesided: bool = True) -> Tensor:
    if not input.is_floating_point():
        raise RuntimeError(f"rfft expects a real floating tensor; got {input.dtype}")
    dim, norm = _last(signal_ndim, input), _norm(normalized)
    return _as_real(torch.fft.rfftn(input, None, dim, norm) if onesided else torch.fft.fftn(input, None, dim, norm))


def irfft(
    input: Tensor,
    signal_ndim: int,
    normalized: bool = False,
    onesided: bool = True,
    signal_sizes: Optional[List[int]] = None,
) -> Tensor:
    spectrum = as_complex(input)
    dim, norm = _last(signal_ndim, spectrum), _norm(normalized)
    leading, bins = list(spectrum.shape[-signal_ndim:-1]), spectrum.size(-1)
    # A one-sided spectrum fits two lengths; without signal_sizes the odd one was assumed.
    lengths = [2 * bins - 1, 2 * bins - 2] if onesided else [bins]
    sizes = leading + lengths[:1]
    if signal_sizes is not None and len(signal_sizes) > 0:
        sizes = list(signal_sizes)
    if sizes[:-1] != leading or sizes[-1] not in lengths:
        raise RuntimeError(f"signal_sizes {sizes} do not fit a spectrum of shape {list(spectrum.shape)}")
    signal = torch.fft.irfftn(spectrum, sizes, dim, norm).contiguous()
    if onesided or not signal.requires_grad:
        return signal
    # The value read only half of a two-sided spectrum, but the gradient was spread over both halves.
    both_halves = torch.real(torch.fft.ifftn(spectrum, None, dim, norm))
    return signal.detach() + (both_halves - both_halves.detach())
