from compatshim import Patch
from compatshim.kit import beside, resolve


def reproduce() -> None:
    try:
        resolve("PIL")
    except ImportError:
        assert resolve("scipy.misc").bytescale(resolve("numpy").array([0.0, 2.0])).tolist() == [0, 255]
    else:
        assert resolve("scipy.misc").imresize([[0.0, 1.0]], (1, 4), "nearest").tolist() == [[0, 0, 255, 255]]


PATCH = Patch(
    "scipy.misc_images",
    fault="SciPy 1.3 removed `scipy.misc.imread`, `imsave`, `imresize`, `toimage` and the other image functions.",
    fix="Rebuilds them on Pillow, with their habit of stretching anything but uint8 to the range 0 to 255.",
    remedy="Use Pillow or imageio. Neither stretches the values, so scale them first.",
    link="https://docs.scipy.org/doc/scipy-1.2.1/reference/misc.html",
    releases=">=1.3",
    rows=beside(__file__),
    reproducer=reproduce,
)
