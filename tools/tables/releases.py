"""The releases that are recorded. To take in a new release, add a stack that pins it."""

from __future__ import annotations

from typing import NamedTuple


class Stack(NamedTuple):
    """Releases that work together. A package is recorded in the first stack that pins that release of it."""

    python: str
    pins: str


#: Import name -> distribution.
DISTRIBUTIONS = {
    "numpy": "numpy",
    "scipy": "scipy",
    "pandas": "pandas",
    "sklearn": "scikit-learn",
    "skimage": "scikit-image",
    "PIL": "pillow",
    "matplotlib": "matplotlib",
    "networkx": "networkx",
    "yaml": "pyyaml",
    "librosa": "librosa",
    "h5py": "h5py",
    "torch": "torch",
    "torchvision": "torchvision",
    "torchaudio": "torchaudio",
    "torch_geometric": "torch-geometric",
    "pytorch_lightning": "pytorch-lightning",
    "lightning": "lightning",
    "transformers": "transformers",
    "timm": "timm",
}

#: Their behaviour changed along with their names, so only what moved is mended.
MOVES_ONLY = {"pytorch_lightning", "lightning", "transformers", "timm"}

SCIENCE = [
    Stack(
        "3.7",
        "numpy==1.15.4 scipy==1.1.0 scikit-learn==0.19.2 scikit-image==0.14.2 pillow==5.4.1 "
        "matplotlib==2.2.5 networkx==2.2 pyyaml==3.13 librosa==0.6.3 h5py==2.9.0 numba<0.49 resampy<0.3 setuptools",
    ),
    Stack("3.7", "numpy==1.16.6 scipy==1.2.3 scikit-learn==0.20.4 matplotlib==3.0.3 networkx==2.3 pyyaml==5.1.2"),
    Stack(
        "3.7",
        "numpy==1.17.5 scipy==1.3.3 pandas==0.25.3 scikit-learn==0.21.3 scikit-image==0.16.2 pillow==6.2.2 "
        "matplotlib==3.1.3 networkx==2.4 librosa==0.7.2 h5py==2.10.0 numba<0.49",
    ),
    Stack("3.7", "numpy==1.18.5 scipy==1.4.1 pandas==1.0.5 scikit-learn==0.22.2.post1 pillow==7.2.0 pyyaml==5.3.1"),
    Stack(
        "3.7",
        "numpy==1.19.5 scipy==1.5.4 pandas==1.1.5 scikit-learn==0.23.2 scikit-image==0.17.2 matplotlib==3.3.4 "
        "networkx==2.5.1 librosa==0.8.1 h5py==3.0.0",
    ),
    Stack(
        "3.7",
        "numpy==1.21.6 scipy==1.7.3 pandas==1.3.5 scikit-learn==0.24.2 scikit-image==0.18.3 pillow==8.4.0 "
        "networkx==2.6.3 pyyaml==5.4.1",
    ),
    Stack(
        "3.9",
        "numpy==1.22.4 scipy==1.8.1 scikit-learn==1.0.2 scikit-image==0.19.3 pillow==9.5.0 matplotlib==3.5.3 "
        "networkx==2.8.8 pyyaml==6.0.1 librosa==0.9.2 h5py==3.7.0 setuptools<70",
    ),
    Stack("3.9", "numpy==1.23.5 scipy==1.9.3 pandas==1.5.3 scikit-learn==1.1.3 matplotlib==3.6.3 networkx==3.0"),
    Stack(
        "3.9",
        "numpy==1.24.4 scipy==1.11.4 pandas==2.0.3 scikit-learn==1.2.2 scikit-image==0.21.0 pillow==10.0.1 "
        "matplotlib==3.7.5 librosa==0.10.2.post1",
    ),
    Stack(
        "3.12",
        "numpy==1.26.4 scipy==1.12.0 pandas==2.2.3 scikit-learn==1.4.2 scikit-image==0.22.0 matplotlib==3.8.4 "
        "networkx==3.2.1 setuptools<70",
    ),
    Stack("3.12", "numpy==2.0.2 scipy==1.14.1 pillow==11.0.0 matplotlib==3.9.4 networkx==3.4.2 h5py==3.12.1"),
    Stack("3.12", "numpy==2.2.6 scipy==1.15.3 pandas==2.3.3 scikit-learn==1.6.1 scikit-image==0.25.2 librosa==0.11.0"),
    Stack("3.12", "numpy==2.3.5 scipy==1.16.2 scikit-learn==1.7.2 pillow==12.0.0 matplotlib==3.10.9"),
    Stack("3.12", "numpy==2.4.6 scipy==1.17.1 pandas==3.0.6 scikit-learn==1.8.0 networkx==3.6.1 librosa==1.0.1"),
    Stack(
        "3.13",
        "numpy==2.5.5 scipy==1.18.1 pandas==3.1.2 scikit-learn==1.10.0 scikit-image==0.26.0 pillow==13.0.0 "
        "matplotlib==3.11.2 networkx==3.7 pyyaml==6.0.5 librosa==1.1.0 h5py==3.16.0",
    ),
]

DEEP_LEARNING = [
    Stack("3.7", "torch==1.1.0 torchvision==0.3.0 pillow<7"),
    Stack(
        "3.7",
        "torch==1.4.0 torchvision==0.5.0 torchaudio==0.4.0 torch-geometric==1.4.3 pytorch-lightning==0.7.6 "
        "transformers==2.11.0 timm==0.1.30 protobuf<3.21 setuptools<60",
    ),
    Stack("3.7", "transformers==3.5.1"),
    Stack(
        "3.8",
        "torch==1.8.1 torchvision==0.9.1 torchaudio==0.8.1 torch-geometric==1.7.2 pytorch-lightning==1.2.10 "
        "timm==0.4.12 numpy<1.24 protobuf<3.21 setuptools<60",
    ),
    Stack("3.8", "pytorch-lightning==1.5.10 transformers==4.12.5 torchmetrics<0.8"),
    Stack(
        "3.8",
        "torch==1.12.1 torchvision==0.13.1 torchaudio==0.12.1 torch-geometric==2.0.4 pytorch-lightning==1.7.7 "
        "transformers==4.25.1 timm==0.6.13 torchmetrics<0.12",
    ),
    Stack("3.8", "torch-geometric==2.2.0 pytorch-lightning==1.9.5"),
    Stack(
        "3.11",
        "torch==2.3.1 torchvision==0.18.1 torchaudio==2.3.1 torch-geometric==2.5.3 pytorch-lightning==2.0.9 "
        "lightning==2.1.4 transformers==4.40.2 timm==0.9.16 numpy<2 setuptools<70 soundfile",
    ),
    Stack("3.11", "transformers==4.57.6"),
    # Without the shim, PyG and timm do not import on torch 2.16.
    Stack("3.11", "torch-geometric==2.8.1 timm==1.0.32 scipy"),
    Stack("3.11", "torch==2.13.0"),
    Stack(
        "3.12",
        "torch==2.16.0 torchvision==0.29.2 torchaudio==2.11.1 pytorch-lightning==2.6.6 lightning==2.6.6 "
        "transformers==5.27.1 tensorboard scipy",
    ),
]

SERIES = {"science": SCIENCE, "deep-learning": DEEP_LEARNING}


def pinned(stack: Stack) -> dict[str, str]:
    """Import name -> release, for the packages that this stack pins."""
    pins = dict(pin.split("==") for pin in stack.pins.split() if "==" in pin)
    return {package: pins[name] for package, name in DISTRIBUTIONS.items() if name in pins}


def releases_of(package: str) -> list[str]:
    """Oldest first."""
    found = [pinned(stack).get(package) for stacks in SERIES.values() for stack in stacks]
    return list(dict.fromkeys(filter(None, found)))
