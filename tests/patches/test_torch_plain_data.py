"""What a bare torch.load reads from a file that nobody vouches for."""

import argparse
import collections
import datetime
import decimal
import fractions
import io
import os
import pathlib
import pickle
import types

import numpy as np
import pytest
import torch
from support import overlay, python, release

import compatshim

pytestmark = pytest.mark.skipif(release(torch) < (2, 6), reason="torch.load is unrestricted here")

VALUES = [
    np.float32(0.5),
    np.bool_(True),
    np.str_("ab"),
    np.str_(""),
    np.datetime64("2020-03-17"),
    np.dtype("float16"),
    np.float32,
    np.asfortranarray(np.arange(6).reshape(2, 3)),
    np.arange(2, dtype=">i2"),
    np.array(["a", "bc"]),
    np.array([(1, [2.0, 3.0])], dtype=[("step", "i4"), ("loss", "f8", (2,))]),
    np.random.RandomState(0).get_state(),
    pathlib.Path("runs/1"),
    pathlib.PureWindowsPath("runs/1"),
    datetime.datetime(2020, 3, 17, tzinfo=datetime.timezone.utc),
    decimal.Decimal("0.1"),
    fractions.Fraction(1, 3),
    range(3),
    slice(1, None),
    10**700,
    b"\xff",
    torch.nn.Parameter(torch.ones(1)),
]
CONTAINERS = {
    "Namespace": lambda it: argparse.Namespace(value=it),
    "SimpleNamespace": lambda it: types.SimpleNamespace(value=it),
    "OrderedDict": lambda it: collections.OrderedDict(value=it),
    "defaultdict": lambda it: collections.defaultdict(list, value=it),
    "deque": lambda it: collections.deque([it], 3),
    "frozenset": lambda it: frozenset([it]),
    "slice": lambda it: slice(it),
    "object array": lambda it: np.array([None, it]),
}


class Call:
    """Pickled as that call, and then given `state`."""

    def __init__(self, function, *arguments, state=None):
        self.reduced = function, arguments, state

    def __reduce__(self):
        return self.reduced

    def __call__(self):
        """pickle demands that what is to be called be callable."""


@pytest.fixture
def load(tmp_path):
    def through_a_file(value, protocol=2, **options):
        torch.save([argparse.Namespace(), value], tmp_path / "last.pt", pickle_protocol=protocol)
        return torch.load(tmp_path / "last.pt", **options)[1]

    return through_a_file


@pytest.mark.filterwarnings("ignore:Detected pickle protocol")
@pytest.mark.parametrize("protocol", [2, 5])
@pytest.mark.parametrize("value", [*VALUES, *(wrap(1) for wrap in CONTAINERS.values())], ids=lambda it: repr(it)[:30])
def test_inert_data_is_read(load, value, protocol):
    loaded, in_full = load(value, protocol), load(value, protocol, weights_only=False)
    assert type(loaded) is type(value) and repr(loaded) == repr(in_full)


@pytest.mark.parametrize("container", CONTAINERS)
def test_code_inside_an_allowed_type_is_refused(load, container, tmp_path):
    with pytest.raises(pickle.UnpicklingError) as refusal:
        load(CONTAINERS[container](Call(os.mkdir, str(tmp_path / "ran"))))
    assert not (tmp_path / "ran").exists() and "COMPATSHIM_TRUST" in str(refusal.value).splitlines()[-1]


OBJECTS_AS_BYTES = 1, (1,), np.dtype(object), False, b"\1" * 8
RECONSTRUCT, SCALAR = np.empty(0).__reduce__()[0], np.float64(0).__reduce__()[0]
REBUILD_SUBCLASS = release(torch) >= (2, 6) and torch._tensor._rebuild_from_type_v2
MISUSES = {
    "an array over raw pointers": Call(np.ndarray, (1,), "O", b"\1" * 8),
    "pointers as an array's state": Call(RECONSTRUCT, np.ndarray, (0,), b"b", state=OBJECTS_AS_BYTES),
    "too few objects": Call(RECONSTRUCT, np.ndarray, (0,), b"b", state=(1, (9,), np.dtype(object), False, [])),
    "a pointer as a scalar": Call(SCALAR, np.dtype(object), b"\1" * 8),
    "objects inside a record": np.zeros(1, [("field", object)]),
    "a factory": collections.defaultdict(argparse.Namespace),
    "a codec": Call(__import__("_codecs").encode, "a", "rot13"),
    "another class": Call(argparse.Namespace, state={"__class__": types.SimpleNamespace}),
    "a path's attributes": Call(pathlib.Path, "a", state={"open": 1}),
    "state for a dtype, by way of a tensor": Call(
        REBUILD_SUBCLASS, np.dtype, torch.Tensor, ("O8",), (3, "|", None, None, None, -1, -1, 0)
    ),
}


@pytest.mark.parametrize("misuse", MISUSES)
def test_a_misuse_of_an_allowed_name_is_refused(load, misuse):
    with pytest.raises(pickle.UnpicklingError):
        load(MISUSES[misuse])


def test_a_dtype_cannot_lie_about_holding_objects(load):
    assert load(Call(np.dtype, "O8", False, True, state=(3, "|", None, None, None, -1, -1, 0))).hasobject


def test_an_explicit_wish_and_a_changed_default_stay_stock(load, monkeypatch):
    with pytest.raises(pickle.UnpicklingError) as refusal:
        load(1, weights_only=True)
    assert "compatshim" not in str(refusal.value)
    monkeypatch.setitem(torch.load.__kwdefaults__, "weights_only", True)
    with pytest.raises(pickle.UnpicklingError):
        load(1)


def test_config_dicts_are_read_but_never_imported_from_the_working_folder(tmp_path):
    classes = "easydict.EasyDict, yacs.config.CfgNode, addict.Dict, munch.Munch"
    saving = f"""
        import addict, easydict, munch, os, torch, yacs.config
        class Code:
            def __reduce__(self): return os.mkdir, ("ran",)
        for number, kind in enumerate([{classes}]):
            torch.save(kind({{"model": kind({{"depth": 2}})}}), f"data{{number}}.pt")
            dict.update(config := kind(), code=Code())
            torch.save(config, f"code{{number}}.pt")
    """
    loading = """
        import os, torch
        def load(name):
            return torch.load(name)
        for number in range(4):
            assert load(f"data{number}.pt").model.depth == 2
            try:
                load(f"code{number}.pt")
            except Exception:
                print(os.path.exists("ran"))
    """
    packages = overlay("addict==2.4.0", "easydict==1.13", "munch==4.0.0", "yacs==0.1.8", "pyyaml")
    (tmp_path / "here").mkdir()
    os.symlink(packages.split(os.pathsep)[0], tmp_path / "link")
    imported = f"import sys; sys.path.append('{tmp_path}/link'); import addict, easydict, munch, yacs.config\nif 1:"
    assert python(imported + saving + loading, cwd=tmp_path / "here", COMPATSHIM=1).stdout == "False\n" * 4
    (tmp_path / "here" / "easydict.py").write_text("open('ran', 'w')")
    done = python("import torch; torch.load('data0.pt')", cwd=tmp_path / "here", check=False, COMPATSHIM=1)
    assert "UnpicklingError" in done.stderr and not (tmp_path / "here" / "ran").exists()


def test_only_what_this_process_put_in_a_buffer_is_loaded_in_full(tmp_path):
    buffer = io.BytesIO()
    with compatshim.disabled("*"):
        torch.save(torch.nn.Linear(1, 7), foreign := io.BytesIO())
    torch.save(torch.nn.Linear(1, 2), buffer)
    assert buffer.tell() == len(buffer.getvalue()) and torch.load(io.BytesIO(buffer.getvalue())).out_features == 2
    buffer.seek(0)
    buffer.write(foreign.getvalue())
    buffer.seek(0)
    with pytest.raises(pickle.UnpicklingError):
        torch.load(buffer)
