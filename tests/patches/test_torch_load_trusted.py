import argparse
import base64
import hashlib
import importlib
import io
import os
import pickle
import sys
import tarfile

import pytest
import torch
from support import python, release

from compatshim.engine import settings, usage

pytestmark = pytest.mark.skipif(release(torch) < (2, 6), reason="torch.load is unrestricted here")


def save(path, lr=0.1):
    path.parent.mkdir(parents=True, exist_ok=True)
    torch.save({"args": argparse.Namespace(lr=lr), "model": torch.nn.ReLU()}, path)
    return path


def assert_refused(source, **options):
    with pytest.raises(pickle.UnpicklingError, match="COMPATSHIM_TRUST"):
        torch.load(source, **options)


@pytest.fixture
def runs(tmp_path):
    settings.TRUSTED_FOLDERS.append(os.path.realpath(tmp_path / "runs"))
    yield tmp_path / "runs"
    settings.TRUSTED_FOLDERS.pop()


@pytest.mark.parametrize("size", [1, 100_000])
def test_a_buffer_in_the_old_format_is_read_from_its_position(size):
    buffer = io.BytesIO(b"header")
    buffer.seek(6)
    torch.save(torch.ones(size), buffer, _use_new_zipfile_serialization=False)
    buffer.seek(6)
    assert torch.load(buffer, weights_only=False).sum() == size


def test_a_trusted_file_loads_however_it_is_given(runs):
    file = save(runs / "deep" / "last.pt")
    (runs.parent / "link.pt").symlink_to(file)
    with file.open("rb") as opened, open(os.open(file, os.O_RDONLY), "rb") as by_descriptor:
        for source in file, str(file), runs.parent / "link.pt", opened, by_descriptor:
            assert torch.load(source, "cpu")["args"].lr == 0.1
    assert torch.load(f=file, mmap=True, weights_only=None)["args"].lr == 0.1


def test_paths_that_lead_out_of_the_folder_are_refused(runs):
    save(runs / "own.pt")
    outside = save(runs.parent / "runs-downloaded" / "last.pt")
    (runs / "link.pt").symlink_to(outside)
    for source in outside, runs / "link.pt", runs / ".." / "runs-downloaded" / "last.pt":
        assert_refused(source)
        with open(source, "rb") as opened:
            assert_refused(opened)


def test_an_open_file_is_judged_by_what_it_is_and_not_by_its_name(runs, monkeypatch):
    save(runs / "last.pt")
    monkeypatch.chdir(save(runs.parent / "downloads" / "last.pt").parent)
    with open("last.pt", "rb") as opened:
        monkeypatch.chdir(runs)
        assert_refused(opened)


def test_buffers_are_never_trusted(runs):
    file = save(runs / "last.pt")
    buffer = io.BytesIO(file.read_bytes())
    buffer.name = str(file)
    assert_refused(buffer)
    with tarfile.open(runs / "all.tar", "w") as archive:
        archive.add(file, "last.pt")
    with tarfile.open(runs / "all.tar") as archive:
        assert_refused(archive.extractfile("last.pt"))


def test_an_explicit_wish_and_the_forcing_variable_win(runs, monkeypatch):
    file = save(runs / "last.pt")
    with pytest.raises(pickle.UnpicklingError):
        torch.load(file, weights_only=True)
    monkeypatch.setenv("TORCH_FORCE_WEIGHTS_ONLY_LOAD", "1")
    with pytest.raises(pickle.UnpicklingError):
        torch.load(file)


@pytest.mark.filterwarnings("ignore")
def test_a_forcing_variable_that_is_off_forces_nothing(monkeypatch):
    torch.jit.save(torch.jit.trace(torch.nn.Linear(1, 2), torch.ones(1)), archive := io.BytesIO())
    monkeypatch.setenv("TORCH_FORCE_WEIGHTS_ONLY_LOAD", "0")
    assert torch.load(io.BytesIO(archive.getvalue()), weights_only=False).weight.shape == (2, 1)


def test_what_the_restricted_loader_reads_is_no_use_of_the_patch(runs):
    runs.mkdir()
    torch.save({"step": 3}, runs / "plain.pt")
    uses = usage.start()
    uses.clear()
    assert torch.load(runs / "plain.pt") == {"step": 3} and uses == {}


@pytest.mark.filterwarnings("ignore")
def test_a_torchscript_archive_loads_only_on_trust(runs):
    runs.mkdir()
    for file in runs / "script.pt", runs.parent / "script.pt":
        torch.jit.save(torch.jit.script(torch.nn.ReLU()), str(file))
    assert torch.load(runs / "script.pt")(-torch.ones(1)) == torch.load(file, weights_only=False)(-torch.ones(1)) == 0
    with pytest.raises(RuntimeError):
        torch.load(file)


def test_a_missing_file_raises_as_before(runs):
    save(runs / "last.pt")
    for path in runs / "absent.pt", runs / "absent" / ".." / "last.pt":
        with pytest.raises(FileNotFoundError):
            torch.load(path)


def test_trust_is_fixed_at_activation_and_reaches_children(tmp_path):
    save(tmp_path / "runs" / "last.pt")
    (tmp_path / "elsewhere").mkdir()
    child = "import compatshim, torch; print(torch.load('../runs/last.pt')['args'].lr)"
    parent = f"import compatshim, subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}], cwd='elsewhere')"
    assert python(parent, cwd=tmp_path, COMPATSHIM_TRUST=f"other{os.pathsep}{os.pathsep}runs").stdout == "0.1\n"


def write_record(root, *files):
    (root / "weights-1.dist-info").mkdir(parents=True)
    with (root / "weights-1.dist-info" / "RECORD").open("w") as record:
        for file in files:
            digest = base64.urlsafe_b64encode(hashlib.sha256(file.read_bytes()).digest()).decode().rstrip("=")
            print(f"{os.path.relpath(file, root)},sha256={digest},", file=record)


@pytest.fixture
def package(tmp_path, monkeypatch):
    folder = tmp_path / "site-packages" / "shipped_weights"
    save(folder / "data" / "net.pt")
    (folder / "__init__.py").touch()
    monkeypatch.syspath_prepend(folder.parent)
    yield folder
    sys.modules.pop(folder.name, None)


def test_a_package_vouches_once_it_is_imported_and_while_the_hash_matches(package):
    file = package / "data" / "net.pt"
    write_record(package.parent, package / "__init__.py", file)
    assert_refused(file)
    importlib.import_module(package.name)
    assert torch.load(file)["args"].lr == 0.1
    assert_refused(save(package / "data" / "unlisted.pt"))
    assert_refused(save(file, lr=0.2))


def test_a_record_that_is_not_the_packages_own_counts_for_nothing(package, tmp_path, monkeypatch):
    file = package / "data" / "net.pt"
    importlib.import_module(package.name)
    write_record(package.parent, file)
    write_record(tmp_path, package / "__init__.py", file)
    monkeypatch.syspath_prepend(tmp_path)
    assert_refused(file)


@pytest.mark.parametrize("root", [".", "src"])
def test_a_record_in_the_project_counts_for_nothing(root, tmp_path, monkeypatch):
    file = save(tmp_path / root / "own_models" / "net.pt")
    file.with_name("__init__.py").touch()
    write_record(tmp_path / root, file.with_name("__init__.py"), file)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path / root)
    importlib.import_module("own_models")
    assert_refused(file)
    del sys.modules["own_models"]


def test_a_folder_imported_as_a_namespace_has_run_no_code(package):
    (package / "__init__.py").unlink()
    write_record(package.parent, package / "data" / "net.pt")
    importlib.import_module(package.name)
    assert_refused(package / "data" / "net.pt")
