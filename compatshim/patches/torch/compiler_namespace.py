from compatshim import Patch
from compatshim.kit import beside


def reproduce() -> None:
    import torch

    @torch.compiler.disable
    def double(x: torch.Tensor) -> torch.Tensor:
        return x if torch.compiler.is_compiling() else x * 2

    assert double(torch.ones(1)).item() == 2


PATCH = Patch(
    "torch.compiler_namespace",
    fault="New code marks functions with `torch.compiler.disable` (torch 2.1) and asks `torch.compiler.is_compiling` "
    "(2.3), even if it compiles nothing.",
    fix="Supplies them and their like. Where torch has no compiler the marks do nothing, and the answer is no. "
    "`torch.compile` itself is not supplied.",
    remedy="Use a newer torch.",
    link="https://docs.pytorch.org/docs/stable/torch.compiler_api.html",
    releases="<2.3",
    rows=beside(__file__),
    reproducer=reproduce,
)
