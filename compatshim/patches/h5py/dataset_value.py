from __future__ import annotations

from compatshim import Patch
from compatshim.kit import beside, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _read_whole(dataset: Any) -> Any:
    """h5py 2 decoded the strings of variable length that had been written as text."""
    text = resolve("h5py").check_string_dtype(dataset.dtype)
    is_text = text is not None and text.length is None and text.encoding == "utf-8"
    return (dataset.asstr() if is_text else dataset)[()]


value = property(_read_whole)


def reproduce() -> None:
    import io

    with resolve("h5py").File(io.BytesIO(), "w") as file:
        file["name"] = "cat"
        assert file["name"].value == "cat"


PATCH = Patch(
    "h5py.dataset_value",
    fault="h5py 3 removed `Dataset.value`, and the module `h5py.highlevel`.",
    fix="Reads the whole dataset, with text as `str`.",
    remedy="Use `dataset[()]`, or `dataset.asstr()[()]` for text.",
    link="https://docs.h5py.org/en/stable/whatsnew/3.0.html",
    releases=">=3",
    rows=beside(__file__),
    reproducer=reproduce,
)
