from __future__ import annotations

from compatshim import Patch
from compatshim.kit import beside, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def write_wav(path: Any, y: Any, sr: int, norm: bool = False) -> None:
    """It wrote the floats as they were, so nothing is clipped."""
    util = resolve("librosa.util")
    if y.dtype.kind != "f" or not resolve("numpy").isfinite(y).all():
        raise resolve("librosa").ParameterError("audio must be finite floating-point numbers")
    samples = util.normalize(y, axis=None) if norm else y
    resolve("scipy.io.wavfile").write(path, sr, samples.T if samples.ndim > 1 and len(samples) == 2 else samples)


def rmse(
    y: Any = None,
    S: Any = None,
    frame_length: int = 2048,
    hop_length: int = 512,
    center: bool = True,
    pad_mode: str = "reflect",
) -> Any:
    """Unlike `rms`, it took the plain mean of a spectrogram's power, and reflected the signal's ends."""
    np = resolve("numpy")
    if y is not None:
        samples = resolve("librosa").to_mono(y)
        samples = np.pad(samples, frame_length // 2, pad_mode) if center else samples
        S = resolve("librosa.util").frame(samples, frame_length=frame_length, hop_length=hop_length)
    return np.sqrt((np.abs(S) ** 2).mean(axis=0, keepdims=True))


def reproduce() -> None:
    import io

    file = io.BytesIO()
    resolve("librosa").output.write_wav(file, resolve("numpy").array([0.0, 1.5]), 8000)
    assert resolve("scipy.io.wavfile").read(file)[1].tolist() == [0.0, 1.5]


PATCH = Patch(
    "librosa.rebuilt",
    fault="librosa removed `output.write_wav`, `feature.rmse` and `get_duration(filename=)`.",
    fix="Rebuilds the two functions, and passes the file's name on as `path`.",
    remedy="Use `soundfile.write`, `feature.rms` and `path=`.",
    link="https://librosa.org/doc/latest/changelog.html",
    releases=">=0.8",
    rows=beside(__file__),
    reproducer=reproduce,
)
