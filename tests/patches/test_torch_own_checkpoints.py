"""What torch.save wrote in an environment from `setup` loads in later runs, and nothing else does."""

import io
import pickle
import zipfile

import pytest
import torch
from support import release

import compatshim
from compatshim.engine import settings
from compatshim.patches.torch import _own_checkpoints as own

pytestmark = pytest.mark.skipif(release(torch) < (2, 6), reason="a bare load takes everything")


@pytest.fixture
def next_run(tmp_path, monkeypatch):
    """Makes this an environment from `setup`. A call forgets what the process knows."""
    monkeypatch.setattr(settings, "STORED", {"format": 1, "hint": True})
    monkeypatch.setattr(own, "DIGESTS_FILE", str(tmp_path / "digests"))
    monkeypatch.chdir(tmp_path)

    def forget():
        monkeypatch.setattr(own, "_known", set())
        monkeypatch.setattr(own, "_bytes_read", 0)

    forget()
    return forget


def assert_refused(file):
    with pytest.raises((pickle.UnpicklingError, RuntimeError)):
        torch.load(file)


@pytest.mark.parametrize("is_zip", [True, False])
def test_it_loads_however_it_was_written_and_wherever_it_is_moved(next_run, tmp_path, is_zip):
    options = {"_use_new_zipfile_serialization": is_zip}
    torch.save(torch.nn.Linear(1, 1), "1", **options)
    with open("2", "wb") as file:
        torch.save(torch.nn.Linear(1, 2), file, **options)
    torch.save(torch.nn.Linear(1, 3), buffer := io.BytesIO(), **options)
    (tmp_path / "3").write_bytes(buffer.getvalue())
    next_run()
    assert [torch.load((tmp_path / name).rename("moved")).out_features for name in "123"] == [1, 2, 3]
    assert torch.load("moved", mmap=is_zip).out_features == 3
    with pytest.raises(pickle.UnpicklingError):
        torch.load("moved", weights_only=True)


def test_a_foreign_or_altered_file_is_refused(next_run, tmp_path):
    torch.save(torch.nn.Linear(1, 1), "own")
    with compatshim.disabled("*"):
        torch.save(torch.nn.Linear(1, 2), "foreign")
        torch.save(torch.nn.Linear(1, 2), "older", _use_new_zipfile_serialization=False)
    (tmp_path / "joined").write_bytes((tmp_path / "older").read_bytes() + (tmp_path / "own").read_bytes())
    with zipfile.ZipFile("own", "a") as archive:
        archive.writestr("own/constants.pkl", b"")
    for name in "foreign", "older", "joined", "own":
        assert_refused(name)


def test_another_environment_keeps_no_list(next_run, monkeypatch, tmp_path):
    monkeypatch.setattr(settings, "STORED", {})
    torch.save(torch.nn.Linear(1, 1), "own")
    assert_refused("own")
    assert not (tmp_path / "digests").exists()


def test_saving_works_where_the_list_cannot_be_written(next_run, monkeypatch):
    monkeypatch.setattr(own, "DIGESTS_FILE", "nowhere/digests")
    torch.save({"epoch": 3}, "own")
    assert torch.load("own") == {"epoch": 3}


def test_a_program_that_would_start_afresh_resumes(next_run):
    with compatshim.disabled("*"):
        torch.save({"epochs": range(90)}, "last")
    try:
        state = torch.load("last")
    except pickle.UnpicklingError:
        state = None
    assert state == {"epochs": range(90)}
