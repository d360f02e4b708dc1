import numpy as np
import scipy
from running import judged_by, outcome_of

RANDOM = np.random.RandomState(0)
GREY, COLOUR, SQUARE = RANDOM.randn(5, 6), RANDOM.rand(5, 6, 3).astype("float32"), RANDOM.rand(4, 4)
POSITIVE = SQUARE @ SQUARE.T + np.eye(4)
BYTES = (COLOUR * 200).astype("uint8")


@judged_by("2019")
def bytescale():
    from scipy.misc import bytescale

    yield bytescale(GREY), bytescale(COLOUR[0]), bytescale(BYTES[0], 50, 60), bytescale(np.ones(2))
    yield bytescale(GREY, -1, 0.5, 200, 10), bytescale(np.arange(900, step=77, dtype="uint16"))
    yield outcome_of(bytescale, GREY, high=256), outcome_of(bytescale, GREY, 1, 0)


@judged_by("2019")
def toimage():
    from scipy.misc import fromimage, toimage

    for mode in None, "L", "P", "F", "I", "1", "RGB":
        yield outcome_of(toimage, GREY, mode=mode)
    yield toimage(COLOUR, cmin=0, cmax=1), toimage(COLOUR.transpose(2, 0, 1)), toimage(COLOUR.transpose(0, 2, 1))
    yield toimage(np.dstack([COLOUR, GREY]), mode="CMYK"), toimage(np.ones((3, 5, 3)), channel_axis=2)
    yield fromimage(toimage(GREY, pal=np.arange(768)[::-1] // 3)), fromimage(toimage(COLOUR), flatten=True)
    yield [outcome_of(toimage, bad) for bad in (GREY[0], GREY[..., None], GREY * 1j)], outcome_of(fromimage, GREY)


@judged_by("2019")
def image_files():
    import scipy.misc
    from scipy.misc.pilutil import imread
    from scipy.ndimage import imread as read_too

    for image in GREY, COLOUR, BYTES:
        scipy.misc.imsave("image.png", image)
        yield scipy.misc.imread("image.png"), imread("image.png", mode="RGB")[0], read_too("image.png", True)[0]


@judged_by("2019")
def image_changes():
    from scipy.misc import imfilter, imresize, imrotate

    for size in 50, 0.7, np.float32(0.5), (3, 4), [4, 2, 3]:
        yield imresize(BYTES, size), imresize(GREY, size, "nearest"), imresize(GREY, size, "bicubic", mode="F")
    yield imrotate(GREY, 30), imfilter(GREY, "find_edges"), outcome_of(imfilter, GREY, "shiny")


@judged_by("2019")
def misc_functions():
    from scipy.misc import comb, derivative, factorial, factorial2, logsumexp, pade

    yield comb(5, 2), comb(5, 2, exact=True), factorial([3, 4]), factorial2(7, exact=True), logsumexp(GREY, 1)
    yield derivative(np.sin, 1.0, 1e-3), [part.coeffs for part in pade([1, 1, 0.5], 1)]


@judged_by("2019")
def numpy_names_in_scipy():
    np.random.seed(1)
    return scipy.zeros(2), scipy.sqrt(-4), scipy.rand(2), scipy.randn(2), scipy.ifft([1, 2]), scipy.inf, scipy.newaxis


@judged_by("2019")
def old_paths():
    from scipy.sparse.linalg.eigen.arpack import eigsh
    from scipy.sparse.linalg.isolve.iterative import cg
    from scipy.stats.stats import _chk_asarray

    return eigsh(POSITIVE, 1)[0], cg(np.eye(2), np.ones(2))[0], _chk_asarray([1], None)


@judged_by("2022")
def simps():
    from scipy.integrate import cumtrapz, simps, trapz

    x = np.cumsum(abs(GREY[0]))
    for even in "avg", "first", "last":
        yield simps(GREY, x, even=even), simps(GREY.T, None, 0.5, 0, even), simps(GREY, dx=2, axis=0, even=even)
    yield cumtrapz(GREY[1], x, initial=0), trapz(GREY[1], x)


@judged_by("2024")
def simps_by_default():
    from scipy.integrate import simps

    return simps(GREY, np.cumsum(abs(GREY[0])))


@judged_by("2022")
def linalg():
    from scipy import linalg

    yield linalg.pinv2(GREY), linalg.pinv2(GREY, 1.5, return_rank=True), linalg.pinv(GREY, rcond=0.5)
    yield linalg.kron(SQUARE[:1], SQUARE[:2]), linalg.tri(2), linalg.tril(SQUARE, -1), linalg.triu(SQUARE)
    yield linalg.eigh(POSITIVE, eigvals=(1, 2), turbo=True)[0], linalg.eigvalsh(POSITIVE, eigvals=(0, 0), turbo=False)
    yield linalg.solve(POSITIVE, SQUARE, sym_pos=True), linalg.solve(SQUARE, POSITIVE, sym_pos=False)


@judged_by("2024")
def error_estimates():
    from scipy.linalg import logm, sqrtm

    return sqrtm(POSITIVE, disp=False), sqrtm(POSITIVE, False), sqrtm(POSITIVE, disp=True), logm(POSITIVE, disp=False)


@judged_by("2022")
def signal():
    from scipy import signal

    simple = "barthann bartlett blackman blackmanharris bohman boxcar cosine exponential flattop hamming hann hanning"
    yield [getattr(signal, name)(5) for name in (simple + " nuttall parzen triang tukey").split()]
    yield signal.chebwin(5, 50), signal.gaussian(5, std=1), signal.general_gaussian(5, 2, 1), signal.kaiser(5, 3, False)
    yield signal.firwin(5, 10, nyq=50), signal.firwin2(5, [0, 50], [1, 0], nyq=50), signal.windows.hanning(4)
    yield signal.firls(5, [0, 10, 20, 50], [1, 1, 0, 0], nyq=50), signal.remez(5, [0, 10, 20, 50], [1, 0], Hz=100)
    yield signal.cwt(GREY[0], signal.ricker, [1, 2])


@judged_by("2022")
def sparse():
    from scipy import sparse

    for kind in sparse.csr_matrix, sparse.coo_matrix, sparse.lil_matrix, sparse.csr_array:
        yield kind([[1j, 0], [2, 3]]).A, kind([[1j, 0], [2, 3]]).H.toarray()


@judged_by("2022")
def solvers():
    from scipy.optimize import fmin_l_bfgs_b
    from scipy.sparse import linalg

    for name in "bicg bicgstab cg cgs gmres lgmres minres qmr".split():
        yield getattr(linalg, name)(POSITIVE, SQUARE[0], tol=1e-11)[0]
    yield fmin_l_bfgs_b(lambda x: ((x - 2) @ (x - 2), 2 * (x - 2)), np.zeros(2), disp=0, iprint=-1)[0]


@judged_by("2022")
def special_and_stats():
    from scipy import special, stats

    yield special.sph_harm([-2, 0, 1, 2], 2, 0.3, 1.1), special.sph_harm(1, 3, 5.0, -0.4)
    yield stats.binom_test(3, 10), stats.binom_test([3, 9], p=0.4, alternative="less"), outcome_of(stats.binom_test, 3)
    yield stats.itemfreq([1, 1, 4]), stats.median_absolute_deviation(GREY), stats.median_absolute_deviation(GREY, None)


@judged_by("2024")
def interp2d():
    from scipy.interpolate import interp2d

    x, y = np.array([0, 1, 3, 2, 5, 7.0]), np.arange(5.0)[::-1]
    for kind in "linear", "cubic":
        surface = interp2d(x, y, GREY, kind=kind)
        yield surface([4, -1, 0.5], [0.2, 9]), surface(1, 2), surface([1, 2], 2.5), surface(1, [2, 3])
    yield interp2d(np.sort(x), y[::-1], GREY.ravel())(1.5, 2.5), interp2d(x, y, GREY, fill_value=7)([1, 8], [1, -1])
    yield interp2d([0, 1, 0, 1, 0.5], [0, 0, 1, 1, 0.5], [0, 1, 2, 3, 1.5])(0.25, 0.5)
    yield outcome_of(interp2d(x, y, GREY, bounds_error=True), 9, 1), outcome_of(interp2d, x, y, GREY.T)


@judged_by("2019")
def extra_axes():
    from scipy.optimize import minimize
    from scipy.spatial import distance

    yield distance.cosine(GREY[:1], GREY[1:2]), distance.euclidean(1.0, 2.5), distance.cityblock(1, 3)
    yield minimize(lambda x: ((x - 1) ** 2).sum(), np.zeros((2, 2))).x.round(3), outcome_of(distance.cosine, GREY, GREY)


@judged_by("2019")
def intervals_rotations_and_entries():
    from scipy import sparse, stats
    from scipy.spatial.transform import Rotation

    yield stats.t.interval(alpha=0.9, df=3), stats.binom.interval(alpha=0.5, n=10, p=0.3)
    yield Rotation.from_dcm(Rotation.from_rotvec([0.1, 0.2, 0.3]).as_dcm()).as_rotvec()
    entries = sparse.dok_matrix((2, 2), dtype="float32")
    entries._update({(0, 1): 3})
    yield entries.tocsr()
