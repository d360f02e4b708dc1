"""torchaudio's file functions, on soundfile. It is imported at the call, so the names resolve without it."""

from __future__ import annotations

import os
from types import SimpleNamespace
from typing import Any

import torch

#: soundfile's subtype -> torchaudio's encoding and bits per sample.
_ENCODINGS = {
    "PCM_S8": ("PCM_S", 8),
    "PCM_U8": ("PCM_U", 8),
    "PCM_16": ("PCM_S", 16),
    "PCM_24": ("PCM_S", 24),
    "PCM_32": ("PCM_S", 32),
    "FLOAT": ("PCM_F", 32),
    "DOUBLE": ("PCM_F", 64),
    "ULAW": ("ULAW", 8),
    "ALAW": ("ALAW", 8),
    "VORBIS": ("VORBIS", 0),
}
#: The subtypes of WAV that a tensor holds as they are.
_DTYPES = {"PCM_16": "int16", "PCM_32": "int32", "FLOAT": "float32", "DOUBLE": "float64"}


class AudioMetaData:
    def __init__(
        self, sample_rate: int, num_frames: int, num_channels: int, bits_per_sample: int, encoding: str
    ) -> None:
        self.sample_rate, self.num_frames, self.num_channels = sample_rate, num_frames, num_channels
        self.bits_per_sample, self.encoding = bits_per_sample, encoding

    def __getitem__(self, place: int) -> SimpleNamespace:
        """Up to torchaudio 0.7, `info` gave a pair that described the signal and its encoding."""
        length = self.num_frames * self.num_channels
        signal = SimpleNamespace(
            rate=float(self.sample_rate), channels=self.num_channels, length=length, precision=self.bits_per_sample
        )
        return (signal, SimpleNamespace(bits_per_sample=self.bits_per_sample))[place]

    def __str__(self) -> str:
        return f"AudioMetaData({', '.join(f'{name}={value}' for name, value in vars(self).items())})"


def list_audio_backends() -> list[str]:
    from .files import loads

    return ["soundfile"] if loads("soundfile") else []


def get_audio_backend() -> None:
    """From torchaudio 2.1 on, there was no one back end to get or set."""


def set_audio_backend(backend: str | None) -> None:
    """From torchaudio 2.1 on, this did nothing."""


def info(uri: Any, format: str | None = None, buffer_size: int = 4096, backend: str | None = None) -> AudioMetaData:
    import soundfile

    with soundfile.SoundFile(uri) as file:
        encoding, bits = _ENCODINGS.get(file.subtype, ("UNKNOWN", 0))
        encoding = "FLAC" if file.format == "FLAC" else encoding
        return AudioMetaData(file.samplerate, file.frames, file.channels, bits, encoding)


def load(
    uri: Any,
    frame_offset: int = 0,
    num_frames: int = -1,
    normalize: bool = True,
    channels_first: bool = True,
    format: str | None = None,
    buffer_size: int = 4096,
    backend: str | None = None,
) -> tuple[torch.Tensor, int]:
    import soundfile

    with soundfile.SoundFile(uri) as file:
        dtype = "float32" if normalize or file.format != "WAV" else _DTYPES.get(file.subtype)
        if dtype is None:
            raise ValueError(f"samples of the kind {file.subtype} can only be read with normalize=True")
        if frame_offset:
            file.seek(slice(frame_offset, None).indices(file.frames)[0])
        samples = torch.from_numpy(file.read(num_frames, dtype, always_2d=True))
        return samples.t() if channels_first else samples, file.samplerate


def load_as_in_0_7(
    filepath: Any, normalization: Any = True, channels_first: bool = True, num_frames: int = 0, offset: int = 0
) -> tuple[torch.Tensor, int]:
    """sox read every sample as an integer of 32 bits, which was then divided by `normalization`."""
    samples, rate = load(filepath, offset, num_frames or -1, channels_first=channels_first)
    if normalization is True:
        return samples, rate
    samples = samples * 2.0**31
    return samples / (normalization(samples) if callable(normalization) else normalization or 1), rate


def load_wav(filepath: Any, **options: Any) -> tuple[torch.Tensor, int]:
    return load_as_in_0_7(filepath, 2**16, **options)


def _subtype(format: str, dtype: str, encoding: str | None, bits: int | None) -> str | None:
    """None leaves it to soundfile."""
    if encoding is None and bits is None:
        own = {tensor: subtype for subtype, tensor in _DTYPES.items()}.get(dtype)
        return own if format == "wav" else None
    if encoding is None:
        encoding = "PCM_U" if bits == 8 and format == "wav" else "PCM_S"
    bits = bits or (32 if encoding in ("PCM_S", "PCM_F") else 8)
    for subtype, described in _ENCODINGS.items():
        if described == (encoding, bits):
            return subtype
    raise ValueError(f"{format} has no encoding {encoding} with {bits} bits")


def save(
    uri: Any,
    src: torch.Tensor,
    sample_rate: int,
    channels_first: bool = True,
    format: str | None = None,
    encoding: str | None = None,
    bits_per_sample: int | None = None,
    buffer_size: int = 4096,
    backend: str | None = None,
    compression: Any = None,
) -> None:
    import soundfile

    if src.ndim != 2:
        raise ValueError(f"expected a tensor with two axes, got {src.ndim}")
    if compression is not None:
        raise ValueError("saving with `compression` needs TorchCodec")
    if format is None and hasattr(uri, "write"):
        raise RuntimeError("saving to a file object needs `format`")
    format = (format or os.fspath(uri).rpartition(".")[2]).lower()
    format = {"vorbis": "ogg", "sph": "nist"}.get(format, format)
    samples = (src.t() if channels_first else src).numpy()
    subtype = _subtype(format, samples.dtype.name, encoding, bits_per_sample)
    soundfile.write(uri, samples, sample_rate, subtype, format=format)
