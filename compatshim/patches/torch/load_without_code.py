from __future__ import annotations

import io
import pickle
from typing import Any

from compatshim import Changes, Patch
from compatshim.kit import caller, resolve

from ._bare_load import archive, is_bare, rewinder


def fingerprint(buffer: io.BytesIO) -> bytes:
    """Of the part that can hold code: the pickle, from the buffer's position on."""
    import hashlib

    rewind = rewinder(buffer)
    reader = archive(buffer)
    if reader is not None and reader.has_record("data.pkl"):
        content = reader.get_record("data.pkl")
    else:
        rewind()
        content = buffer.read()
    rewind()
    return hashlib.sha256(content).digest()


def apply(changes: Changes, torch: Any) -> None:
    saved_here: set[bytes] = set()

    def save(stock: Any, obj: Any, f: io.BytesIO, *args: Any, **kwargs: Any) -> None:
        back_to_start = rewinder(f)
        stock(obj, f, *args, **kwargs)
        back_to_end = rewinder(f)
        back_to_start()
        saved_here.add(fingerprint(f))
        back_to_end()

    def load(stock: Any, f: Any, map_location: Any = None, *args: Any, **options: Any) -> Any:
        rewind = rewinder(f)
        try:
            return stock(f, map_location, *args, **options)
        except pickle.UnpicklingError as refusal:
            if caller.has_fallback(type(refusal), "torch"):
                raise
            rewind()
            is_own = type(f) is io.BytesIO and fingerprint(f) in saved_here
            reader = pickle if is_own else resolve(f"{__package__}._plain_data")
            try:
                loaded = stock(f, map_location, **{**options, "pickle_module": reader, "weights_only": False})
            except Exception:
                if is_own:
                    raise
                raise refusal from None
        changes.note_use()
        return loaded

    changes.wrap(torch, "save", when=lambda obj, f, *args, **kwargs: type(f) is io.BytesIO, fix=save, notes_use=False)
    changes.wrap(torch, "load", when=is_bare, fix=load, notes_use=False)


def reproduce() -> None:
    import argparse
    import tempfile

    import torch

    with tempfile.NamedTemporaryFile() as file:
        torch.save({"args": argparse.Namespace(lr=0.1)}, file.name)
        assert torch.load(file.name)["args"].lr == 0.1
    memory = io.BytesIO()
    torch.save(torch.nn.Linear(2, 3), memory)
    assert torch.load(io.BytesIO(memory.getvalue())).out_features == 3


PATCH = Patch(
    "torch.load_without_code",
    fault="Since torch 2.6 a bare `torch.load` refuses the arguments, NumPy scores and config objects that most "
    "checkpoints hold, so that training succeeds and resuming fails.",
    fix="After a refusal, reads such inert data with a loader that still runs no code. A buffer that this process's "
    "own `torch.save` filled is loaded in full. `weights_only=True` stays as it is.",
    remedy="Save only tensors and plain values, such as `vars(args)` and `float(score)`.",
    link="https://docs.pytorch.org/docs/stable/notes/serialization.html#torch-load-with-weights-only-true",
    symptoms=[r"Unsupported global: GLOBAL (argparse|numpy|pathlib|easydict|yacs|collections)\."],
    releases=">=2.6",
    probe=lambda torch: torch.serialization._default_to_weights_only(None),
    apply=apply,
    reproducer=reproduce,
)
