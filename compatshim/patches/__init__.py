"""The packages that have patches. Each has a folder here: its tables of rows, and one handwritten fault a file."""

import os

from compatshim.engine.state import INTERPRETER, Package

PACKAGES = [
    Package(
        INTERPRETER,
        imports=["configparser", "dataclasses", "distutils", "pkgutil", "random", "threading"],
        lacks_names=["base64", "collections", "fractions", "inspect", "time"],
        stands_in=["distutils", "imghdr", "imp", "pipes"],
    ),
    # A launched rank may parse its arguments before it imports torch.
    Package(
        "torch",
        imports=["torch", "argparse"] if "LOCAL_RANK" in os.environ else None,
        compilers=["torch._dynamo", "torch._jit_internal", "torch.jit"],
    ),
    Package("torchvision"),
    Package("torchaudio"),
    Package("torch_geometric"),
    Package("numpy"),
    Package("scipy"),
    Package("pandas"),
    Package("sklearn", distribution="scikit-learn"),
    Package("skimage", distribution="scikit-image"),
    Package("PIL", distribution="pillow"),
    Package("matplotlib"),
    Package("networkx"),
    Package("yaml", distribution="PyYAML"),
    Package("librosa"),
    Package("h5py"),
    Package("pytorch_lightning", distribution="pytorch-lightning"),
    Package("lightning"),
    Package("transformers"),
    Package("timm"),
    Package("bitsandbytes"),
    Package("torchtext"),
    Package("dgl"),
    Package("mmcv"),
    Package("Cython"),
    Package("setuptools", imports=["setuptools.discovery"]),
    Package("mxnet"),
    Package("triton"),
    Package("pkg_resources", distribution="setuptools", stands_in=["pkg_resources"]),
    Package("torch_scatter", folder="standins", stands_in=["torch_scatter"]),
    Package("torch_sparse", folder="standins", stands_in=["torch_sparse"]),
    Package("torch_cluster", folder="standins", stands_in=["torch_cluster"]),
    Package("apex", folder="standins", stands_in=["apex"]),
    Package("flash_attn", folder="standins", stands_in=["flash_attn"], distribution="flash-attn"),
    Package("xformers", folder="standins", stands_in=["xformers"]),
    Package("tensorflow", folder="standins", stands_in=["tensorflow"]),
]
