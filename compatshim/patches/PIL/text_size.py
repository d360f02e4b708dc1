from compatshim import Patch
from compatshim.kit import beside, resolve


def reproduce() -> None:
    font = resolve("PIL.ImageFont").load_default()
    assert font.getsize("cat") == font.getbbox("cat")[2:]


PATCH = Patch(
    "PIL.text_size",
    fault="Pillow 10 removed a font's `getsize` and `getoffset`, and `ImageDraw.textsize`.",
    fix="Works out the same sizes from `getbbox`.",
    remedy="Use `font.getbbox(text)` or `draw.textbbox((0, 0), text)`.",
    link="https://pillow.readthedocs.io/en/stable/deprecations.html#font-size-and-offset-methods",
    releases=">=10",
    rows=beside(__file__),
    reproducer=reproduce,
)
