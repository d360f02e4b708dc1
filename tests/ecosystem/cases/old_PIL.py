import os
import sys

from PIL import Image, ImageDraw, ImageFont
from running import judged_by

TEXTS = ["cat", "jiffy, Wg", "", " _ ", "two\nlonger lines"]


def outline_font():
    """matplotlib ships this font, unchanged from one release to the next."""
    files = [os.path.join(folder, "matplotlib/mpl-data/fonts/ttf/DejaVuSans-Oblique.ttf") for folder in sys.path]
    return ImageFont.truetype(next(filter(os.path.exists, files)), 23, layout_engine=ImageFont.Layout.BASIC)


@judged_by("2022")
def outline_fonts():
    font = outline_font()
    turned = ImageFont.TransposedFont(font, Image.Transpose.ROTATE_90)
    for text in TEXTS:
        yield font.getsize(text), font.getsize(text, stroke_width=2), font.getoffset(text), turned.getsize(text)
        yield font.getsize_multiline(text), font.getsize_multiline(text, spacing=9, stroke_width=1)


@judged_by("2022")
def drawing():
    draw = ImageDraw.Draw(Image.new("RGB", (9, 9)))
    for font in outline_font(), getattr(ImageFont, "load_default_imagefont", ImageFont.load_default)():
        for text in TEXTS:
            yield draw.textsize(text, font), draw.textsize(text, font=font, spacing=0, stroke_width=3)
            yield draw.multiline_textsize(text, font, 7)


@judged_by("2022")
def helpers():
    from PIL import ImageMath
    from PIL._util import is_directory

    image = Image.new("L", (1, 1), 3)
    yield Image.isImageType(image), Image.isImageType("a"), is_directory("."), is_directory(1)
    yield ImageMath.eval("a + a", a=image)


@judged_by("2021")
def reversed_boxes():
    for box in (8, 2, 4, 11), (3, 11, 9, 2), [(8.5, 10.2), (4.1, 1.9)]:
        for style in {"fill": 1}, {"outline": 2}, {}, {"fill": 1, "outline": 2, "width": 3}, {"width": 2}:
            image = Image.new("L", (13, 13))
            ImageDraw.Draw(image).rectangle(box, **style)
            yield image
