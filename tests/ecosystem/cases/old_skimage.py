import numpy as np
from running import judged_by
from skimage import color, draw, feature, filters, measure, metrics, morphology, transform

RANDOM = np.random.RandomState(0)
FIRST, SECOND = RANDOM.rand(2, 16, 16, 3)
GREY = FIRST[..., 0]


@judged_by("2019")
def comparisons():
    from skimage.measure import compare_mse, compare_nrmse, compare_psnr, compare_ssim
    from skimage.measure.simple_metrics import compare_psnr as psnr_too

    for scale, dtype in (1, "float64"), (1, "float32"), (255, "uint8"):
        a, b = (FIRST * scale).astype(dtype), (SECOND * scale).astype(dtype)
        yield compare_ssim(a, b, multichannel=True), compare_ssim(a[..., 0], b[..., 0], 5, data_range=scale)
        yield compare_ssim(a, b, multichannel=True, gaussian_weights=True, use_sample_covariance=False, sigma=1.5)
        yield compare_psnr(im_true=a, im_test=b), psnr_too(a, b, 300), compare_mse(a, b), compare_nrmse(a, b, "min-max")


@judged_by("2022")
def ssim_of_floats():
    return metrics.structural_similarity(FIRST, SECOND, multichannel=True), metrics.structural_similarity(GREY, GREY.T)


@judged_by("2019")
def names_of_0_16():
    yield draw.circle(3, 4, 2.5, (5, 6)), color.grey2rgb(GREY[:1, :2]), color.rgb2grey(FIRST[:1, :2])
    yield feature.register_translation(GREY, np.roll(GREY, 2, 1), 4)[0], transform.match_histograms(GREY[0], GREY[1])
    yield (
        morphology.watershed(GREY[:3, :3], np.diag([1, 0, 2])).tolist(),
        feature.greycomatrix(np.eye(2, dtype="uint8"), [1], [0], 2),
    )
    yield [measure.label(np.eye(2), neighbors=neighbors).tolist() for neighbors in (4, 8)]
    yield [part.shape for part in measure.marching_cubes_lewiner(FIRST, 0.5, (1, 2, 1))]
    yield measure.marching_cubes_lewiner(FIRST[:2, :2, :2], 0.5, (1, 2, 1))[0]


@judged_by("2022")
def keywords():
    yield transform.rescale(FIRST, 0.25, multichannel=True), filters.gaussian(FIRST, 1, multichannel=True)[0, 0]
    yield morphology.dilation(GREY, selem=np.ones((3, 3)))[0], feature.peak_local_max(GREY[:6, :6], indices=False)
    mask = np.diag([1, 0, 0, 0]) + np.pad(np.ones((2, 2)), (2, 0)) > 0
    morphology.remove_small_objects(mask, 3, in_place=True)
    yield (
        mask,
        morphology.remove_small_holes(mask, 2, in_place=False),
        morphology.skeletonize_3d(GREY[:6, :6] > 0.2) > 0,
    )


@judged_by("2021")
def loose_images():
    from skimage import io, segmentation

    yield color.rgb2gray(GREY[:2, :2]), color.rgb2gray(np.dstack([FIRST, GREY])[:2, :2])
    for image in GREY[:2, :3], FIRST[:2, :2].astype("float32"), GREY[:2, :3] * 300 - 20:
        io.imsave("a.png", image)
        yield np.asarray(io.imread("a.png"))
    yield transform.resize(np.eye(2, dtype=bool), (3, 3), order=1)
    yield segmentation.slic(GREY, 4, start_label=1).shape
