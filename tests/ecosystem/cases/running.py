"""Runs one file of cases and prints their results as JSON. It keeps to Python 3.7, for the old releases.

python running.py FILE JUDGE    the cases of that judge
python running.py FILE stock    every case
python running.py FILE shim     every case, with the shim
"""

import json
import os
import runpy
import sys
import tempfile
import warnings

#: The releases whose results count as right: a Python, and pins.
JUDGES = {
    "2018": ("3.7", "numpy==1.15.4"),
    "2019": (
        "3.7",
        "numpy==1.16.6 scipy==1.2.3 pandas==0.25.3 scikit-learn==0.20.4 scikit-image==0.16.2 pillow==9.5.0 "
        "matplotlib==3.0.3 networkx==2.3 librosa==0.6.3 h5py==2.10.0 numba<0.49 resampy<0.3 setuptools",
    ),
    "2021": ("3.7", "numpy==1.19.5 pillow==8.4.0 matplotlib==3.2.2 scikit-image==0.18.3 imageio==2.9.0"),
    "2022": (
        "3.9",
        "numpy==1.23.5 scipy==1.8.1 pandas==1.5.3 scikit-learn==1.0.2 scikit-image==0.19.3 pillow==9.5.0 "
        "matplotlib==3.5.3 networkx==2.8.8 pyyaml==5.4.1 librosa==0.9.2 openpyxl setuptools<70",
    ),
    "2024": ("3.12", "numpy==2.0.2 scipy==1.13.1 pandas==2.3.3 scikit-learn==1.5.2 matplotlib==3.8.4"),
    "torch-1.4": ("3.7", "torch==1.4.0 torchvision==0.5.0 torchaudio==0.4.0 timm==0.1.30 pillow==8.4.0"),
    "torch-1.8": ("3.8", "torch==1.8.1 torchvision==0.9.1 torchaudio==0.8.1 timm==0.4.12 numpy<1.24"),
    "torch-1.12": (
        "3.8",
        "torch==1.12.1 torchvision==0.13.1 torch-geometric==2.3.1 pytorch-lightning==1.7.7 torchmetrics<0.12 six "
        "numpy<1.24",
    ),
    "torch-2.3": (
        "3.11",
        "torch==2.3.1 torchvision==0.18.1 torchaudio==2.3.1 transformers==4.38.2 soundfile==0.13.1 numpy<2",
    ),
}


def judged_by(judge):
    def mark(case):
        case.judge = judge
        return case

    return mark


def outcome_of(function, *args, **kwargs):
    """For a call that is a mistake on every release: the type of its error."""
    try:
        return function(*args, **kwargs)
    except (ValueError, TypeError, KeyError) as error:
        return type(error).__name__


def plain(value):
    """As JSON, with the types that matter kept."""
    kind = type(value).__name__
    if kind in ("DataFrame", "Series"):
        columns = {str(name): value[name] for name in value} if kind == "DataFrame" else {str(value.name): value}
        cells = [[name, "n" if it.dtype.kind == "O" else it.dtype.kind, it.tolist()] for name, it in columns.items()]
        return {kind: plain(cells), "index": [str(label) for label in value.index], "named": value.index.name}
    if kind in ("ndarray", "matrix", "Tensor"):
        return {kind: plain(value.tolist()), "dtype": str(value.dtype)}
    if hasattr(value, "getbands"):
        return {"mode": value.mode, "size": plain(value.size), "bytes": value.tobytes().hex()}
    if hasattr(value, "toarray"):
        return {kind: plain(value.toarray())}
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)) or kind == "generator":
        return [plain(item) for item in value]
    if isinstance(value, complex):
        return [value.real, value.imag]
    return value if value is None or isinstance(value, (bool, int, float, str)) else str(value)


def results(cases):
    found = {}
    for name, case in cases.items():
        try:
            found[name] = {"value": plain(case())}
        except Exception as error:
            found[name] = {"error": f"{type(error).__name__}: {error}"}
    return found


def main(file, which):
    warnings.simplefilter("ignore")
    if which == "shim":
        import compatshim  # noqa: F401
    cases = {name: it for name, it in runpy.run_path(file).items() if hasattr(it, "judge")}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        found = results({name: it for name, it in cases.items() if which in ("stock", "shim", it.judge)})
    print(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
