from typing import Tuple

# The first element's address, the index of the dtype in FLOATING, sizes, strides, storage offset, storage bytes.
_Tensor = Tuple[int, int, Tuple[int, ...], Tuple[int, ...], int, int]  # noqa: UP006

def instruction_sets() -> list[str]: ...
def borrow_openmp(library: bytes, /) -> bool: ...
def forward(
    instruction_set: str,
    threads: int,
    input: _Tensor | None,
    weight: _Tensor | None,
    bias: _Tensor | None,
    running_mean: _Tensor | None,
    running_var: _Tensor | None,
    output: _Tensor | None,
    saved: _Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
    /,
) -> None: ...
def backward(
    instruction_set: str,
    threads: int,
    grad_output: _Tensor | None,
    input: _Tensor | None,
    weight: _Tensor | None,
    saved: _Tensor | None,
    grad_input: _Tensor | None,
    grad_weight: _Tensor | None,
    grad_bias: _Tensor | None,
    training: bool,
    /,
) -> None: ...
