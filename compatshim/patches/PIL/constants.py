from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch

from .._tables import At, missing_name_errors, supply_names

INTENTS = ["PERCEPTUAL", "RELATIVE_COLORIMETRIC", "SATURATION", "ABSOLUTE_COLORIMETRIC"]
NAMES = {
    "PIL": {"PILLOW_VERSION": At("PIL:__version__")},
    "PIL.Image": {
        "ANTIALIAS": At("PIL.Image:LANCZOS"),
        "CUBIC": At("PIL.Image:BICUBIC"),
        "LINEAR": At("PIL.Image:BILINEAR"),
        "PILLOW_VERSION": At("PIL:__version__"),
    },
    "PIL.ImageFont": {f"LAYOUT_{name}": At(f"PIL.ImageFont:Layout.{name}") for name in ("BASIC", "RAQM")},
    "PIL.ImageCms": {
        **{f"INTENT_{name}": At(f"PIL.ImageCms:Intent.{name}") for name in INTENTS},
        **{f"DIRECTION_{name}": At(f"PIL.ImageCms:Direction.{name}") for name in ("INPUT", "OUTPUT", "PROOF")},
    },
}


def apply(changes: Changes, pil: Any) -> None:
    supply_names(changes, NAMES)


def reproduce() -> None:
    from PIL import Image

    image = Image.linear_gradient("L")
    for old, new in ("ANTIALIAS", "LANCZOS"), ("CUBIC", "BICUBIC"), ("LINEAR", "BILINEAR"):
        assert image.resize((7, 7), getattr(Image, old)) == image.resize((7, 7), getattr(Image, new))


PATCH = Patch(
    "PIL.constants",
    fault="Pillow 10 removed `Image.ANTIALIAS`, `Image.LINEAR`, `Image.CUBIC` and other constants.",
    fix="Gives them back with their old values.",
    remedy="Use `Image.LANCZOS`, `Image.BILINEAR` and `Image.BICUBIC`.",
    link="https://pillow.readthedocs.io/en/stable/deprecations.html#constants",
    symptoms=missing_name_errors(NAMES),
    releases=">=10",
    apply=apply,
    reproducer=reproduce,
)
