from __future__ import annotations

from compatshim import Call, Changes, Patch, Unavailable
from compatshim.kit import at_first_use, beside, resolve

from .files import loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OLD_KEYWORDS = {"normalization", "offset"}


def apply(changes: Changes, torchaudio: Any) -> None:
    load = at_first_use(f"{__package__}._soundfile")("load_as_in_0_7")
    changes.wrap(
        torchaudio,
        "load",
        when=lambda *args, **kwargs: not OLD_KEYWORDS.isdisjoint(kwargs) and loads("soundfile"),
        fix=lambda stock, *args, **kwargs: load(*args, **kwargs),
        raises=TypeError,
    )


def reproduce() -> None:
    import io

    if not loads("soundfile"):
        raise Unavailable("soundfile is not installed")
    file = io.BytesIO()
    resolve("soundfile").write(file, [0.0, 0.5], 8000, format="wav")
    file.seek(0)
    assert resolve("torchaudio").load(file, offset=1)[0].tolist() == [[0.5]]


PATCH = Patch(
    "torchaudio.old_loading",
    fault="torchaudio dropped `load_wav`, and the keywords `normalization` and `offset` of `load`.",
    fix="Reads the file through soundfile, and scales the samples as sox did.",
    remedy="For the patch to work, `pip install soundfile`. For good, pass `normalize` and `frame_offset`.",
    link="https://github.com/pytorch/audio/issues/903",
    symptoms=[r"\bload\(\) got an unexpected keyword argument '(normalization|offset)'"],
    releases=">=0.9",
    calls=[Call("torchaudio.load", keyword=keyword) for keyword in sorted(OLD_KEYWORDS)],
    apply=apply,
    rows=beside(__file__),
    reproducer=reproduce,
)
