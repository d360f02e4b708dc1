from compatshim import Patch
from compatshim.kit import beside, release


def reproduce() -> None:
    from PIL import PILLOW_VERSION, Image, __version__

    assert __version__ == PILLOW_VERSION
    image = Image.linear_gradient("L")
    for old, new in ("ANTIALIAS", "LANCZOS"), ("CUBIC", "BICUBIC"), ("LINEAR", "BILINEAR"):
        assert image.resize((7, 7), getattr(Image, old)) == image.resize((7, 7), getattr(Image, new))


PATCH = Patch(
    "PIL.constants",
    fault="Pillow 9 removed `PILLOW_VERSION`, and Pillow 10 `Image.ANTIALIAS`, `LINEAR`, `CUBIC` and other constants.",
    fix="Gives them back with their old values.",
    remedy="Use `Image.LANCZOS`, `Image.BILINEAR` and `Image.BICUBIC`.",
    link="https://pillow.readthedocs.io/en/stable/deprecations.html#constants",
    releases=">=7",
    probe=lambda pil: not (7, 1) <= (release(pil.__version__) or ()) < (9,),  # Those had it back for a while.
    rows=beside(__file__),
    reproducer=reproduce,
)
