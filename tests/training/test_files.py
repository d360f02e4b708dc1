"""A recorded program sees the file system that it would see, and leaves it as it was."""

import sys

import pytest
from support import run, stack_python

WORK = """
    import glob, os, pathlib, pickle, shutil, sqlite3, subprocess, sys, tempfile

    def show(*values):
        print(*values, flush=True)

    def attempt(action, *args):
        try:
            action(*args)
        except OSError as error:
            show(type(error).__name__)

    show(os.listdir("data") == [entry.name for entry in os.scandir("data")])
    with open("log.txt", "a") as log:
        log.write(" more")
    pathlib.Path("runs/best.pt").write_text("three steps")
    with open("../beside.txt", "r+") as file:
        file.write("X")
    open("latest", "w").write("through a link")
    os.remove("runs/old.pt")
    attempt(os.remove, "runs/old.pt")
    attempt(os.rmdir, "data")
    attempt(os.mkdir, "data")
    attempt(open, "log.txt", "x")
    attempt(open, "nowhere/file", "w")
    os.rename("runs", "archived")
    os.makedirs("runs/new")
    shutil.copy("log.txt", "runs/new")
    shutil.copytree("data", "runs/data")
    shutil.rmtree("results")
    os.mkdir("results")
    with tempfile.NamedTemporaryFile("w", dir="results", delete=False) as draft:
        draft.write("whole")
    os.replace(draft.name, "results/score")
    os.symlink("score", "results/link")
    database = sqlite3.connect("results/study.db")
    database.execute("create table trials (loss)")
    database.close()
    os.chdir("runs/new")
    open("here", "w").close()
    show(os.path.relpath(os.getcwd(), sys.argv[1]), open("../../log.txt").read())
    os.chdir(sys.argv[1])
    subprocess.run([sys.executable, "-c", "print(open('results/link').read())"])
    show(pickle.loads(pickle.dumps(os.listdir)) is os.listdir, sorted(glob.glob("*/*.pt")))
    for folder, _, names in sorted(os.walk("..")):
        files = [os.path.join(folder, name) for name in sorted(names)]
        show(folder, [(file, open(file, "rb").read(20)) for file in files if os.path.exists(file)])
"""


def fill(project):
    for name in "log.txt runs/best.pt runs/old.pt runs/last.pt results/a/b data/1 data/2 ../beside.txt".split():
        project.write(name, f"the user's {name}")
    (project.folder / "latest").symlink_to("runs/last.pt")


@pytest.mark.parametrize("use_mounts", [True, False])
@pytest.mark.parametrize("stack", [None, "torch-1.4"])
def test_the_program_notices_nothing_and_changes_nothing(project, use_mounts, stack):
    fill(project)
    project.write("work.py", WORK)
    command = stack_python(stack) if stack else sys.executable, "work.py", project.folder
    before = project.contents()
    recording = project.record(*command, use_mounts=use_mounts)
    assert project.contents() == before
    assert recording.output == run(*command, cwd=project.folder).stdout


def test_shell_commands_change_nothing_where_the_system_allows_mounts(project):
    fill(project)
    before = project.contents()
    if not project.record("true").fully_guarded:
        assert run("sh", "-c", "unshare -Urm mount -t tmpfs none /tmp", check=False).returncode
        return
    recording = project.record("sh", "-c", "rm -r runs; echo new > log.txt; mkdir runs; ls runs; cat log.txt")
    assert recording.output == "new\n"
    assert project.contents() == before


def test_a_checkpoint_is_there_for_the_program_only(project):
    project.write("last.pt", "ninety epochs")
    project.write(
        "train.py", "import torch\nfor name in 'last.pt', 'new.pt':\n torch.save(3, name)\n print(torch.load(name))"
    )
    before = project.contents()
    assert project.record(use_mounts=False).output == "3\n3\n"
    assert project.contents() == before
