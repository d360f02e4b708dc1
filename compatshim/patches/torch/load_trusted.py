from __future__ import annotations

import os
import pickle
from typing import Any

from compatshim import Changes, Patch

from ._bare_load import archive, is_bare, is_on, rewinder

ADVICE = "compatshim: if you trust this file, name its folder in COMPATSHIM_TRUST."


def is_torchscript(f: Any) -> bool:
    rewind = rewinder(f)
    try:
        reader = archive(f)
        return reader is not None and reader.has_record("constants.pkl")
    finally:
        rewind()


def apply(changes: Changes, torch: Any) -> None:
    def load_in_full(stock: Any, f: Any, map_location: Any = None, *args: Any, **options: Any) -> Any:
        changes.note_use()
        if is_torchscript(f):  # torch.load no longer passes these on.
            return torch.jit._serialization.load(f, map_location)
        return stock(f, map_location, *args, **{**options, "weights_only": False})

    def load(stock: Any, f: Any, *args: Any, **options: Any) -> Any:
        rewind = rewinder(f)
        try:
            return stock(f, *args, **options)
        except (pickle.UnpicklingError, RuntimeError) as refusal:  # The second is for the older formats.
            from ._trust import is_in_trusted_folder, real_file, ships_with_imported_package

            file = real_file(f)
            if file is None or not (is_in_trusted_folder(file) or ships_with_imported_package(file)):
                if isinstance(refusal, pickle.UnpicklingError):
                    refusal.args = (f"{refusal}\n{ADVICE}",)
                raise
        rewind()
        # By the path that was judged, so that a link changed meanwhile gains nothing.
        return load_in_full(stock, str(file) if isinstance(f, (str, os.PathLike)) else f, *args, **options)

    def trusts_a_script(f: Any, *args: Any, weights_only: Any = None, **options: Any) -> bool:
        is_forced = is_on("TORCH_FORCE_WEIGHTS_ONLY_LOAD")
        return weights_only is False and not is_forced and "script" not in vars(torch.jit) and is_torchscript(f)

    changes.wrap(torch, "load", when=is_bare, fix=load, notes_use=False)
    changes.wrap(torch, "load", when=trusts_a_script, fix=load_in_full, raises=RuntimeError)


def reproduce() -> None:
    import base64
    import hashlib
    import importlib
    import sys
    import tempfile
    from pathlib import Path

    import torch

    with tempfile.TemporaryDirectory() as environment:
        root = Path(environment, "site-packages")
        package, metadata = Path(root, "pretrained_demo"), Path(root, "pretrained_demo-1.dist-info")
        package.mkdir(parents=True)
        metadata.mkdir()
        (package / "__init__.py").touch()
        torch.save(torch.nn.Linear(2, 3), package / "weights.pt")
        with (metadata / "RECORD").open("w") as record:
            for file in package.iterdir():
                digest = base64.urlsafe_b64encode(hashlib.sha256(file.read_bytes()).digest()).decode().rstrip("=")
                print(f"{package.name}/{file.name},sha256={digest},", file=record)
        sys.path.append(str(root))
        importlib.import_module(package.name)
        assert torch.load(package / "weights.pt").out_features == 3


PATCH = Patch(
    "torch.load_trusted",
    fault="Since torch 2.6 a bare `torch.load` refuses checkpoints that hold anything but tensors and plain values.",
    fix="After a refusal, loads in full only files under a folder in `COMPATSHIM_TRUST`, and files that an installed, "
    "imported package's own RECORD lists with a matching hash. `weights_only=True` and torch's forcing "
    "variable always win.",
    remedy="Pass `weights_only=False` for files that you trust, or save only tensors and plain values. Until then, "
    "name the checkpoint's folder in `COMPATSHIM_TRUST`.",
    link="https://docs.pytorch.org/docs/stable/notes/serialization.html#torch-load-with-weights-only-true",
    symptoms=[
        r"Weights only load failed",
        r"Cannot use ``weights_only=True`` with files saved in the legacy",
        r"TorchScript archives are no longer supported",
    ],
    releases=">=2.6",
    probe=lambda torch: torch.serialization._default_to_weights_only(None),
    apply=apply,
    reproducer=reproduce,
)
