"""Each rebuilt function against a release that has it."""

import io
import pickle

import pytest
import torch
from reference import cases
from support import release, run, stack_python

import compatshim  # noqa: F401


def recorded(stack, group, folder):
    run(stack_python(stack), cases.__file__, group, folder / "recorded", COMPATSHIM=0)
    return pickle.loads((folder / "recorded").read_bytes())


def assert_same(got, want, tolerance, where):
    if isinstance(want, dict) and isinstance(got, dict):
        assert got.keys() == want.keys(), where
        for key in want:
            if key == "values":
                assert got[key] == pytest.approx(want[key], abs=tolerance), where
            else:
                assert_same(got[key], want[key], tolerance, f"{where} {key}")
    else:
        assert got == want, where


@pytest.mark.parametrize(
    ("stack", "group"),
    [
        pytest.param("torch-1.1", "lapack_names", marks=pytest.mark.matrix),
        ("torch-1.7", "fourier"),
        ("torch-1.8", "solve"),
        pytest.param("torch-1.11", "solve", marks=pytest.mark.matrix),
        ("torch-1.12", "decompositions"),
        ("torch-1.12", "short_time_fourier"),
        ("torch-1.12", "numpy_names"),
        ("torch-2.13", "factorizations"),
        ("torch-2.13", "grad_scaler"),
        pytest.param(
            "torch-2.13", "jit_names", marks=pytest.mark.skipif(release(torch) < (2, 13), reason="older names")
        ),
    ],
)
def test_results_match(stack, group, tmp_path):
    want, got = recorded(stack, group, tmp_path), cases.record(group)
    assert len(got) == len(want)
    for index, pair in enumerate(zip(got, want)):
        assert_same(*pair, tolerance=1e-9, where=f"case {index}")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("stack", "group"),
    [
        pytest.param("torch-1.1", "pickled_modules", marks=pytest.mark.matrix),
        *((f"torch-{number}", "pickled_modules") for number in ("1.4", "1.7", "1.8", "1.12")),
        ("torch-1.4", "pickled_transforms"),
    ],
)
def test_pickles_behave_as_they_did(stack, group, tmp_path, monkeypatch):
    monkeypatch.setattr("__main__.Holder", cases.Holder, raising=False)
    for saved, want in recorded(stack, group, tmp_path):
        module, inputs = torch.load(io.BytesIO(saved), weights_only=False)
        assert_same(cases.plain(module(*inputs)), want, tolerance=1e-4, where=repr(module))
