"""The releases that handwritten rows are checked against: nearly every minor one, where wheels are small."""

from .releases import Stack

#: The stacks of a list share an environment.
COLUMN_SERIES = [
    *([Stack(f"3.{minor}", "")] for minor in range(7, 14)),
    [
        Stack(
            "3.7",
            "numpy==1.16.6 scipy==1.2.3 scikit-learn==0.20.4 scikit-image==0.15.0 pillow==6.2.2 matplotlib==3.0.3 "
            "networkx==2.3 h5py==2.10.0 librosa==0.6.3 numba<0.49 resampy<0.3 setuptools",
        ),
        Stack(
            "3.7",
            "numpy==1.17.5 scipy==1.3.3 pandas==0.25.3 scikit-learn==0.21.3 scikit-image==0.16.2 pillow==7.0.0 "
            "matplotlib==3.1.3 networkx==2.4 h5py==3.0.0 librosa==0.7.2 numba<0.49",
        ),
        Stack(
            "3.7",
            "numpy==1.18.5 pandas==1.0.5 scikit-learn==0.22.2.post1 scikit-image==0.17.2 pillow==8.4.0 "
            "matplotlib==3.2.2 librosa==0.8.1",
        ),
        Stack(
            "3.7",
            "numpy==1.19.5 scipy==1.5.4 scikit-learn==0.23.2 scikit-image==0.18.3 pillow==9.0.1 matplotlib==3.3.4",
        ),
        Stack("3.7", "numpy==1.21.6 scipy==1.7.3 scikit-learn==0.24.2 pillow==9.1.1 matplotlib==3.4.3"),
    ],
    [
        Stack(
            "3.9",
            "numpy==1.22.4 scipy==1.8.1 pandas==1.4.4 scikit-learn==1.0.2 scikit-image==0.19.3 pillow==9.2.0 "
            "matplotlib==3.5.3 networkx==2.8.8",
        ),
        Stack(
            "3.9",
            "numpy==1.23.5 scipy==1.9.3 pandas==1.5.3 scikit-learn==1.1.3 pillow==9.5.0 matplotlib==3.6.3 "
            "networkx==3.0",
        ),
        Stack(
            "3.9",
            "numpy==1.24.4 scipy==1.10.1 pandas==2.0.3 scikit-learn==1.2.2 scikit-image==0.21.0 pillow==10.0.1 "
            "matplotlib==3.7.5 networkx==3.1",
        ),
        Stack("3.9", "numpy==1.25.2 scipy==1.11.4 scikit-learn==1.3.2 networkx==3.2.1"),
    ],
    [
        Stack("3.12", "numpy==1.26.4 scipy==1.12.0 scikit-learn==1.4.2 pillow==10.4.0 matplotlib==3.8.4"),
        Stack(
            "3.12",
            "numpy==2.0.2 scipy==1.13.1 pandas==2.3.3 scikit-learn==1.5.2 scikit-image==0.24.0 pillow==11.0.0 "
            "matplotlib==3.9.4 networkx==3.4.2",
        ),
        Stack(
            "3.12",
            "numpy==2.2.6 scipy==1.14.1 scikit-learn==1.6.1 scikit-image==0.25.2 matplotlib==3.10.9 networkx==3.5 "
            "librosa==0.11.0",
        ),
        Stack("3.12", "numpy==2.3.5 scipy==1.15.3 scikit-learn==1.7.2 pillow==12.0.0 networkx==3.6.1"),
        Stack("3.12", "scipy==1.16.2 scikit-learn==1.8.0"),
        Stack("3.12", "numpy==2.4.6 scipy==1.17.1 pandas==3.0.6 scikit-learn==1.9.0 librosa==1.0.1"),
        Stack(
            "3.12",
            "numpy==2.5.5 scipy==1.18.1 pandas==3.1.2 scikit-learn==1.10.0 scikit-image==0.26.0 pillow==13.0.0 "
            "matplotlib==3.11.2 networkx==3.7 h5py==3.16.0",
        ),
    ],
    [Stack("3.7", "torch==1.1.0 torchvision==0.3.0 pillow<7"), Stack("3.7", "torch==1.4.0 torchvision==0.5.0")],
    # torchvision's Python code imports on a neighbouring torch, which spares a download of gigabytes.
    [
        Stack("3.8", "torch==1.7.1 numpy<1.24 pillow<10 requests"),
        *(Stack("3.8", f"--no-deps torchvision=={it}") for it in ("0.6.1", "0.7.0", "0.8.2")),
        Stack("3.8", "torch==1.8.1 torchvision==0.9.1 timm==0.4.12"),
        Stack("3.8", "--no-deps torch==1.11.0 torchvision==0.10.1 timm==0.5.4"),
        *(Stack("3.8", f"--no-deps torchvision=={it}") for it in ("0.11.3", "0.12.0")),
        Stack("3.8", "torch==1.12.1 torchvision==0.13.1 timm==0.6.13"),
        Stack("3.8", "--no-deps torchvision==0.14.1"),
    ],
    [
        Stack("3.11", "torch==2.3.1 torchvision==0.18.1 torchaudio==2.3.1 timm==0.9.16 numpy<2 requests"),
        *(Stack("3.11", f"--no-deps torchvision=={it}") for it in ("0.15.2", "0.16.2", "0.17.2")),
    ],
    [Stack("3.12", "torch==2.16.0 torchvision==0.29.2 torchaudio==2.11.1")],
]
