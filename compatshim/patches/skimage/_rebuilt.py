"""Removed scikit-image functions whose successors take other arguments."""

from __future__ import annotations

from typing import Any

import numpy as np

from compatshim.kit import release, resolve


def channel_axis(multichannel: bool) -> int | None:
    return -1 if multichannel else None


def connectivity(neighbors: int) -> int | None:
    """8 meant all neighbours, in any number of dimensions, which is today's default."""
    if neighbors not in (4, 8):
        raise ValueError(f"neighbors is 4 or 8; got {neighbors!r}")
    return 1 if neighbors == 4 else None


def compare_ssim(
    X: Any,
    Y: Any,
    win_size: Any = None,
    gradient: bool = False,
    data_range: Any = None,
    multichannel: bool = False,
    gaussian_weights: bool = False,
    full: bool = False,
    **options: Any,
) -> Any:
    from skimage.metrics import structural_similarity
    from skimage.util.dtype import dtype_range

    if data_range is None:
        lowest, highest = dtype_range[X.dtype.type]
        data_range = highest - lowest
    if (release(resolve("skimage:__version__")) or ()) < (0, 19):
        options["multichannel"] = multichannel
    else:
        options.setdefault("channel_axis", channel_axis(multichannel))
    options.update(win_size=win_size, gradient=gradient, gaussian_weights=gaussian_weights, full=full)
    # It computed in double precision, whatever it was given.
    return structural_similarity(X.astype(np.float64), Y.astype(np.float64), data_range=data_range, **options)


def compare_psnr(im_true: Any, im_test: Any, data_range: Any = None) -> Any:
    return resolve("skimage.metrics:peak_signal_noise_ratio")(im_true, im_test, data_range=data_range)


def compare_nrmse(im_true: Any, im_test: Any, norm_type: str = "euclidean") -> Any:
    return resolve("skimage.metrics:normalized_root_mse")(im_true, im_test, normalization=norm_type)


def marching_cubes_lewiner(
    volume: Any,
    level: Any = None,
    spacing: Any = (1.0, 1.0, 1.0),
    gradient_direction: str = "descent",
    step_size: int = 1,
    allow_degenerate: bool = True,
    use_classic: bool = False,
    mask: Any = None,
) -> Any:
    return resolve("skimage.measure:marching_cubes")(
        volume,
        level,
        spacing=spacing,
        gradient_direction=gradient_direction,
        step_size=step_size,
        allow_degenerate=allow_degenerate,
        method="lorensen" if use_classic else "lewiner",
        mask=mask,
    )


def circle(r: float, c: float, radius: float, shape: Any = None) -> Any:
    return resolve("skimage.draw:disk")((r, c), radius, shape=shape)


def register_translation(
    src_image: Any, target_image: Any, upsample_factor: int = 1, space: str = "real", return_error: bool = True
) -> Any:
    correlate = resolve("skimage.registration:phase_cross_correlation")
    found = correlate(src_image, target_image, upsample_factor=upsample_factor, space=space, normalization=None)
    return found if return_error else found[0]


def skeletonize_3d(image: Any) -> Any:
    return resolve("skimage.morphology:skeletonize")(image, method="lee")
