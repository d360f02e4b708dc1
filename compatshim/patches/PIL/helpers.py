from compatshim import Patch
from compatshim.kit import beside, resolve


def is_image(thing: object) -> bool:
    return isinstance(thing, resolve("PIL.Image:Image"))


def is_directory(thing: object) -> bool:
    import os

    return isinstance(thing, (str, bytes, os.PathLike)) and os.path.isdir(thing)


def reproduce() -> None:
    assert resolve("PIL._util").isDirectory(".") and not resolve("PIL.Image").isImageType(1)


PATCH = Patch(
    "PIL.helpers",
    fault="Pillow removed `Image.isImageType`, `ImageMath.eval` and helpers in `PIL._util` that libraries import.",
    fix="Gives them back.",
    remedy="Use `isinstance(thing, Image.Image)`, `ImageMath.lambda_eval` and `os.path.isdir`.",
    link="https://pillow.readthedocs.io/en/stable/deprecations.html",
    releases=">=9.2",
    rows=beside(__file__),
    reproducer=reproduce,
)
