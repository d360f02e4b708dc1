from __future__ import annotations

from compatshim import Changes, Patch, Unavailable
from compatshim.kit import resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def is_given(*args: Any, **kwargs: Any) -> bool:
    return len(args) == 6 or "fill_value" in kwargs


def as_release_1(stock: Any, *args: Any, **kwargs: Any) -> Any:
    return resolve(f"{__package__}._release_1:{stock.__name__}")(*args, **kwargs)


def apply(changes: Changes, _: None) -> None:
    def wrap(functions: Any) -> None:
        for name in "add", "mean", "max", "min", "mul":
            changes.wrap(functions, f"scatter_{name}", when=is_given, fix=as_release_1)

    changes.after_import(f"{__package__}._scatter", wrap)


def reproduce() -> None:
    torch, torch_scatter = resolve("torch"), resolve("torch_scatter")
    if hasattr(torch_scatter, "__file__"):
        raise Unavailable("the real torch_scatter is installed")
    source, index = torch.tensor([1.0, 2.0, -3.0]), torch.tensor([0, 0, 1])
    assert torch_scatter.scatter_add(source, index, 0, None, 3, 0).tolist() == [3, -3, 0]
    largest, position = torch_scatter.scatter_max(source, index, dim_size=3, fill_value=-9)
    assert (largest.tolist(), position.tolist()) == ([2, -3, -9], [1, 2, -1])


PATCH = Patch(
    "torch_scatter.fill_value",
    fault="torch_scatter 2 removed `fill_value`, which the layers of PyG 1.0 pass.",
    fix="The stand-in for torch_scatter starts every slot from that value, as torch_scatter 1 did.",
    remedy="Pass a filled tensor as `out`.",
    link="https://github.com/rusty1s/pytorch_scatter/releases",
    symptoms=[
        r"scatter_\w+\(\) (takes from 2 to 5 positional arguments but 6|got an unexpected keyword .*fill_value)",
        r"No module named 'torch_scatter",
    ],
    if_missing=True,
    apply=apply,
    reproducer=reproduce,
)
