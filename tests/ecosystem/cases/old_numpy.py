import pickle

import numpy as np
from running import judged_by, outcome_of

DATA = np.array([[1.0, 7.0, 3.0, np.nan], [2.0, 4.0, 8.0, 9.0]])


@judged_by("2024")
def interpolation_keyword():
    for way in "lower", "higher", "midpoint", "nearest", "linear":
        yield np.percentile(DATA[1], 40, interpolation=way), np.quantile(DATA[1], [0.3], interpolation=way)
        yield np.nanpercentile(DATA, 40, 1, interpolation=way), np.nanquantile(DATA, 0.3, interpolation=way)
    yield outcome_of(np.percentile, DATA, 40, interpolation="lower", method="higher")


@judged_by("2024")
def reshape_newshape():
    return np.reshape(DATA, newshape=(4, -1), order="F")


@judged_by("2024")
def binary_fromstring():
    pixels = np.fromstring(b"\x01\x02\x03\x04", dtype=np.uint8, sep="")
    pixels[0] = 9
    return pixels, np.fromstring("abcd", "<u2", 1), np.fromstring("1 2", sep=" "), outcome_of(np.fromstring, b"abc")


@judged_by("2019")
def float_count():
    thresholds = np.linspace(0.5, 0.95, np.round((0.95 - 0.5) / 0.05) + 1, endpoint=True)
    return thresholds, np.linspace(0, 1, num=3.7), np.linspace(0, 1, 4 / 2, False)


@judged_by("2019")
def names():
    yield np.cast["float32"]([1, 2]), np.cast[np.int64](2.7), np.rank(DATA), np.loads(pickle.dumps(3))
    yield np.warnings.__name__, np.safe_eval("[1, 2]"), np.lib.pad([1], 1, "constant")


@judged_by("2022")
def modules():
    from numpy.core.fromnumeric import alltrue, cumproduct, product, sometrue
    from numpy.core.numeric import Inf
    from numpy.lib.arraysetops import isin
    from numpy.lib.function_base import average

    yield alltrue(DATA), cumproduct([2, 3]), product([2, 3]), sometrue([0, 1]), np.core.numeric.product([4]), Inf
    yield isin([1, 2], [2]), average([1, 2], weights=[3, 1])


@judged_by("2019")
def normed_histograms():
    yield (
        np.histogram(DATA[1], 2, normed=True),
        np.histogram(DATA[1], [0, 3, 10], normed=1),
        np.histogram([1], normed=0),
    )
    yield np.histogram2d(DATA[1], DATA[1], 2, normed=True), np.histogramdd(DATA[1], 2, normed=False)


@judged_by("2018")
def printing_everything():
    np.set_printoptions(threshold=np.nan)
    return "..." in str(np.zeros(2000))
