from __future__ import annotations

import io
import os
import pickle
from contextlib import nullcontext
from typing import Any

from compatshim import Changes, Patch
from compatshim.engine import settings
from compatshim.kit import at_first_use, resolve

from ._bare_load import is_bare, rewinder

own = at_first_use(f"{__package__}._own_checkpoints")


def is_remembered(obj: Any, f: Any, *args: Any, **kwargs: Any) -> bool:
    return type(f) is io.BytesIO or settings.is_from_setup()


def save(stock: Any, obj: Any, f: Any, *args: Any, **kwargs: Any) -> None:
    start = f.tell() if isinstance(f, io.IOBase) and f.seekable() else 0
    stock(obj, f, *args, **kwargs)
    try:
        own("note_saved")(f, start)
    except OSError:  # The checkpoint is saved. It will only need trust, as in a read-only environment.
        pass


def apply(changes: Changes, torch: Any) -> None:
    def load(stock: Any, f: Any, map_location: Any = None, *args: Any, **options: Any) -> Any:
        rewind = rewinder(f)
        try:
            return stock(f, map_location, *args, **options)
        except pickle.UnpicklingError as error:
            refusal = error
        rewind()
        options["weights_only"] = False
        # The open file that is judged is the one that is read, unless torch needs its name to map it.
        with open(f, "rb") if isinstance(f, (str, os.PathLike)) else nullcontext(f) as opened:
            if own("is_own")(opened):
                changes.note_use()
                return stock(f if options.get("mmap") else opened, map_location, **options)
        try:
            loaded = stock(f, map_location, **{**options, "pickle_module": resolve(f"{__package__}._plain_data")})
        except Exception:
            raise refusal from None
        changes.note_use()
        return loaded

    changes.wrap(torch, "save", when=is_remembered, fix=save, notes_use=False)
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
    fix="After a refusal, reads such inert data with a loader that still runs no code. What `torch.save` wrote in "
    "an environment from `setup`, or into a buffer of this process, is loaded in full. "
    "`weights_only=True` stays as it is.",
    remedy="Save only tensors and plain values, such as `vars(args)` and `float(score)`.",
    link="https://docs.pytorch.org/docs/stable/notes/serialization.html#torch-load-with-weights-only-true",
    symptoms=[r"Unsupported global: GLOBAL (argparse|numpy|pathlib|easydict|yacs|collections)\."],
    releases=">=2.6",
    probe=lambda torch: torch.serialization._default_to_weights_only(None),
    apply=apply,
    reproducer=reproduce,
)
