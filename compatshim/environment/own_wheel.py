"""Packs this very copy of compatshim as a wheel: the name on the index may be somebody else's."""

from __future__ import annotations

import base64
import hashlib
import zipfile
from pathlib import Path

from .. import __version__

NAME = f"compatshim-{__version__}-py3-none-any.whl"
#: As in setup.cfg.
OWN_REQUIREMENTS = {"packaging": ">=20.0", "wrapt": ">=1.14,!=2.2.0"}
#: As setup.py writes it.
START_UP_LINE = (
    "import os; os.environ.keys() & {'COMPATSHIM', 'COMPATSHIM_ERA', 'COMPATSHIM_DEVICE'} and "
    "__import__('_compatshim_boot')\n"
)
_PACKAGE = Path(__file__).parents[1]


def write(folder: Path) -> Path:
    info = f"compatshim-{__version__}.dist-info"
    requires = "".join(f"Requires-Dist: {name}{bound}\n" for name, bound in OWN_REQUIREMENTS.items())
    texts = {
        "compatshim.pth": START_UP_LINE,
        "compatshim.start": "_compatshim_boot:started\n",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: compatshim\nVersion: {__version__}\n{requires}",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nGenerator: compatshim\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": "[console_scripts]\ncompatshim = compatshim.cli:main\n",
    }
    files = {
        f"compatshim/{file.relative_to(_PACKAGE).as_posix()}": file.read_bytes()
        for file in sorted(_PACKAGE.rglob("*"))
        if file.is_file() and {"__pycache__", "csrc"}.isdisjoint(file.relative_to(_PACKAGE).parts)
    }
    files["_compatshim_boot.py"] = files["compatshim/startup/boot.py"]
    files.update({name: text.encode() for name, text in texts.items()})
    record = "".join(f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    for earlier in folder.glob("compatshim-*.whl"):
        earlier.unlink()
    with zipfile.ZipFile(folder / NAME, "w") as wheel:
        for name, data in files.items():
            wheel.writestr(name, data)
    return folder / NAME


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
