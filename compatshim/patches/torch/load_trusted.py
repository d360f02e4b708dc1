from __future__ import annotations

import os
from typing import Any

from compatshim import Changes, Patch

FORCING_VARIABLES = "TORCH_FORCE_WEIGHTS_ONLY_LOAD", "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"
ADVICE = (
    " If you trust this file, name its folder in COMPATSHIM_TRUST, and a torch.load that does not pass"
    " `weights_only` will load it in full."
)


def is_trusted_bare_load(
    f: Any, map_location: Any = None, pickle_module: Any = None, *, weights_only: Any = None, **options: Any
) -> bool:
    if weights_only is not None or pickle_module is not None:
        return False
    if any(os.environ.get(name, "").lower() in ("1", "y", "yes", "true") for name in FORCING_VARIABLES):
        return False
    if isinstance(f, (str, os.PathLike)) and os.fspath(f).endswith(".safetensors"):  # Never unpickled.
        return False
    from ._trust import trusted_file

    return trusted_file(f) is not None


def load_in_full(stock: Any, f: Any, *args: Any, **kwargs: Any) -> Any:
    if isinstance(f, (str, os.PathLike)):
        from ._trust import trusted_file

        # Judged again and read by its real path, so that a link changed meanwhile gains nothing.
        file = trusted_file(f)
        if file is None:
            return stock(f, *args, **kwargs)
        f = str(file)
    return stock(f, *args, **{**kwargs, "weights_only": False})


def apply(changes: Changes, torch: Any) -> None:
    changes.wrap(torch, "load", when=is_trusted_bare_load, fix=load_in_full)
    # Every refusal quotes this text.
    changes.replace(torch.serialization, "UNSAFE_MESSAGE", torch.serialization.UNSAFE_MESSAGE + ADVICE)


def reproduce() -> None:
    import argparse
    import base64
    import hashlib
    import importlib
    import sys
    import tempfile
    from pathlib import Path

    import torch

    with tempfile.TemporaryDirectory() as root:
        package, metadata = Path(root, "pretrained_demo"), Path(root, "pretrained_demo-1.dist-info")
        package.mkdir()
        metadata.mkdir()
        (package / "__init__.py").touch()
        torch.save({"args": argparse.Namespace(lr=0.1)}, package / "weights.pt")
        with (metadata / "RECORD").open("w") as record:
            for file in package.iterdir():
                digest = base64.urlsafe_b64encode(hashlib.sha256(file.read_bytes()).digest()).decode().rstrip("=")
                print(f"{package.name}/{file.name},sha256={digest},", file=record)
        sys.path.append(root)
        importlib.import_module(package.name)
        assert torch.load(package / "weights.pt")["args"].lr == 0.1


PATCH = Patch(
    "torch.load_trusted",
    fault="Since torch 2.6 a bare `torch.load` refuses checkpoints that hold anything but tensors and plain values.",
    fix="Loads in full only files under a folder in `COMPATSHIM_TRUST`, and files that an imported package's own "
    "RECORD lists with a matching hash. `weights_only=True` and torch's forcing variable always win.",
    remedy="Pass `weights_only=False` for files that you trust, or save only tensors and plain values. Until then, "
    "name the checkpoint's folder in `COMPATSHIM_TRUST`.",
    link="https://docs.pytorch.org/docs/stable/notes/serialization.html#torch-load-with-weights-only-true",
    symptoms=[r"Weights only load failed", r"Cannot use ``weights_only=True`` with files saved in the legacy"],
    releases=">=2.6",
    probe=lambda torch: torch.serialization._default_to_weights_only(None),
    apply=apply,
    reproducer=reproduce,
)
