"""Builds the environments in which old releases are recorded, under .nox/eras."""

import os
import subprocess
from pathlib import Path

from compatshim.era import parse_era

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / ".nox" / "eras"
PACKAGES = ["torch", "torchvision", "numpy", "scipy", "pandas", "PIL"]
RECORDED = [f"torch-{version}" for version in "1.0 1.1 1.2 1.4 1.6 1.7 1.8 1.10 1.12".split()]


def variables(**more):
    """This process's environment without the shim's variables, on one thread."""
    clean = {name: value for name, value in os.environ.items() if not name.startswith("COMPATSHIM")}
    return {**clean, "OMP_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": "", **more}


def pins_of(era):
    pins = [f"{name.replace('PIL', 'pillow')}=={parse_era(era).version(name)}" for name in PACKAGES]
    return [pin.replace("pandas==0.24.2", "pandas==0.25.0") for pin in pins]  # uv cannot read the former's metadata.


def interpreter(version):
    """Returns that Python from pyenv, or else its usual name."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    return next(pyenv.glob(f"versions/{version}.*/bin/python"), f"python{version}")


def python_of(era):
    """The interpreter of an environment without the shim, whose packages were the newest in that era."""
    day = parse_era(era).day
    version = "3.7" if day < "2020-01-15" else "3.8" if day < "2023" else "3.10"
    python = FOLDER / era / "bin" / "python"
    if not python.exists():
        subprocess.run(["uv", "venv", "--quiet", "--python", interpreter(version), FOLDER / era], check=True)
    install(python, "setuptools<60", *pins_of(era))
    return python


def install(python, *arguments):
    subprocess.run(["uv", "pip", "install", "--quiet", "--python", python, *arguments], check=True)
