from __future__ import annotations

import pickle
from typing import Any

from compatshim import Changes, Patch
from compatshim.kit import caller, resolve


def is_read_by_a_data_set(f: Any, *, weights_only: bool = False) -> bool:
    return weights_only and next(caller.frames()).f_globals["__name__"].startswith("torchvision.datasets.")


def load_inert_data(stock: Any, f: Any, **options: Any) -> Any:
    return stock(f, weights_only=False, pickle_module=resolve("compatshim.patches.torch._plain_data"))


def apply(changes: Changes, torchvision: Any) -> None:
    changes.wrap(resolve("torch"), "load", when=is_read_by_a_data_set, fix=load_inert_data, after_failure=True)


def refuses_the_old_format(torchvision: Any) -> bool:
    import io

    torch, file = resolve("torch"), io.BytesIO()
    torch.save(0, file, _use_new_zipfile_serialization=False)
    try:
        torch.load(io.BytesIO(file.getvalue()), weights_only=True)
    except pickle.UnpicklingError:
        return True
    return False


def reproduce() -> None:
    import tempfile
    from pathlib import Path

    torch = resolve("torch")
    with tempfile.TemporaryDirectory() as root:
        folder = Path(root, "MNIST", "processed")
        folder.mkdir(parents=True)
        for name in "training.pt", "test.pt":
            content = torch.zeros(2, 28, 28, dtype=torch.uint8), torch.tensor([7, 3])
            torch.save(content, folder / name, _use_new_zipfile_serialization=False)
        assert resolve("torchvision.datasets").MNIST(root).targets.tolist() == [7, 3]


PATCH = Patch(
    "torchvision.old_caches",
    fault="torchvision's data sets refuse the files that its old releases cached, such as `MNIST/processed` and "
    "ImageNet's `meta.bin`, because torch no longer reads their format with `weights_only=True`.",
    fix="Reads them with a loader that takes only inert data.",
    remedy="Delete the cached files, so that they are made again from the raw ones.",
    link="https://docs.pytorch.org/docs/stable/notes/serialization.html#torch-load-with-weights-only-true",
    symptoms=[
        r"(?s)torchvision.datasets.*Cannot use ``weights_only=True`` with a checkpoint that is not in the zipfile"
    ],
    releases=">=0.21",
    probe=refuses_the_old_format,
    apply=apply,
    reproducer=reproduce,
)
