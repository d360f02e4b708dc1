from __future__ import annotations

import functools

from compatshim import Changes, Patch, Unavailable
from compatshim.kit import beside, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@functools.lru_cache(maxsize=None)
def loads(module: str) -> bool:
    """TorchCodec raises RuntimeError, and soundfile OSError, when the library beneath is missing."""
    try:
        __import__(module)
    except (ImportError, OSError, RuntimeError):
        return False
    return True


def only_soundfile_can(*args: Any, **kwargs: Any) -> bool:
    return not loads("torchcodec.decoders") and loads("soundfile")


def apply(changes: Changes, torchaudio: Any) -> None:
    def through_soundfile(stock: Any, /, *args: Any, **kwargs: Any) -> Any:
        return resolve(f"{__package__}._soundfile:{stock.__name__}")(*args, **kwargs)

    for name in "load", "save":
        changes.wrap(torchaudio, name, when=only_soundfile_can, fix=through_soundfile, raises=ImportError)


def reproduce() -> None:
    import io

    if not loads("soundfile"):
        raise Unavailable("soundfile is not installed")
    torchaudio, file = resolve("torchaudio"), io.BytesIO()
    torchaudio.save(file, resolve("torch").tensor([[0.0, 0.5]]), 8000, format="wav")
    assert torchaudio.info(io.BytesIO(file.getvalue())).num_frames == 2
    assert torchaudio.load(io.BytesIO(file.getvalue()))[0].tolist() == [[0.0, 0.5]]


PATCH = Patch(
    "torchaudio.files",
    fault="Since torchaudio 2.9, `load` and `save` need TorchCodec and FFmpeg, and `info` and the back ends are gone.",
    fix="Where TorchCodec does not load, reads and writes through soundfile, as the old back end did.",
    remedy="For the patch to work, `pip install soundfile`. For good, install TorchCodec or call soundfile yourself.",
    link="https://github.com/pytorch/audio/issues/3902",
    symptoms=[
        r"TorchCodec is required for (load|save)_with_torchcodec",
        r"Could not load libtorchcodec",
        r"'AudioMetaData' object is not subscriptable|cannot unpack non-iterable AudioMetaData",
    ],
    releases=">=2.9",
    apply=apply,
    rows=beside(__file__),
    reproducer=reproduce,
)
