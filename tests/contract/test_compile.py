"""torch.compile with `fullgraph` gives the same graphs and values with the shim on."""

import json
import sys
from pathlib import Path

import pytest
from support import python, run

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(not hasattr(torch, "compile"), reason="release: torch.compile came with 2.0")
PROGRAMS = Path(__file__).with_name("compiled.py")
#: Stock torch cannot compile these either, or they only raise there, or the programs reach them from inside torch.
WITHOUT_A_PROGRAM = """
    __call__ __enter__ __exit__ __init__ __rsub__ __setitem__ __setstate__ _canonical_mask _detect_is_causal_mask
    _get_stream _is_better _no_grad_trunc_normal_ _register_load_state_dict_pre_hook cholesky eig equal forward load
    lstsq matrix_rank orthogonal parse_known_args qr retain_grad sample save set_autocast_enabled solve symeig
"""


def test_healthy_programs_compile_as_without_the_shim():
    off, on = (json.loads(run(sys.executable, PROGRAMS, COMPATSHIM=shim).stdout) for shim in "01")
    assert on == off
    assert sum(isinstance(outcome, dict) for outcome in off.values()) >= 8, "most of them must compile at all"


def test_every_wrapped_callable_has_a_program():
    listing = """
        import compatshim, torch
        from compatshim.engine import state
        handwritten = [it for it in state.layers.values() if not hasattr(it.when, "__self__")]
        print(*{it.name for it in handwritten if it.library == "torch"})
    """
    source = PROGRAMS.read_text()
    wrapped = python(listing).stdout.split()
    assert (
        wrapped
        and [name for name in wrapped if f"{name}(" not in source and name not in WITHOUT_A_PROGRAM.split()] == []
    )
