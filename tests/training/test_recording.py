import ast
import os
import signal
import subprocess
import sys

import pytest
from support import ROOT, environment, run, stack_python

TRAIN = """
    import random, torch, torch.utils.checkpoint
    random.seed(0), torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(3, 3), torch.nn.Dropout(), torch.nn.BatchNorm1d(3))
    optimizer = torch.optim.SGD(model.parameters(), 0.1)
    data = torch.utils.data.DataLoader(torch.randn(24, 3), 4, shuffle=True, num_workers=1)
    try:
        for batch in data:
            options = {"use_reentrant": True} if torch.__version__ >= "2" else {}
            loss = torch.utils.checkpoint.checkpoint(model, batch.requires_grad_(), **options).exp().mean()
            loss = loss * random.random()
            print(loss.item())
            loss.backward()
            optimizer.step()
    finally:
        print("saving")
"""
#: A launcher whose worker has a session of its own and ignores requests to end.
STUBBORN = """
    import os, signal, subprocess, sys, time
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if len(sys.argv) == 1:
        subprocess.Popen([sys.executable, "train.py", "worker"], start_new_session=True)
    else:
        print("worker", os.getpid())
    time.sleep(100)
"""


def is_running(pid):
    state = run("ps", "-o", "stat=", "-p", pid, check=False).stdout.strip()
    return state[:1] not in ("", "Z")


@pytest.mark.parametrize("stack", [None, "torch-1.4"])
def test_it_stops_after_the_steps_and_changes_no_number(project, stack, capsys):
    python = stack_python(stack) if stack else sys.executable
    project.write("train.py", TRAIN)
    recording = project.record(python, "train.py", steps=4, variables={"COMPATSHIM_ERA": "2020"})
    plain = run(python, "train.py", cwd=project.folder, COMPATSHIM_ERA="2020").stdout.split()
    assert recording.losses == [float(loss) for loss in plain[:4]]
    assert (recording.status, recording.reached_steps, recording.timed_out, recording.error) == (0, True, False, None)
    assert "saving" not in recording.output and plain[3] in recording.output
    assert capsys.readouterr().err == recording.output


def test_ranks_under_a_shell_script_that_sets_its_own_path(project):
    project.write(
        "train.py",
        """
        import torch, torch.distributed as ranks
        ranks.init_process_group("gloo")
        scaler = torch.amp.GradScaler("cpu")
        while True:
            scaler.scale(torch.tensor(ranks.get_rank() + 2.0, requires_grad=True)).backward()
            ranks.barrier()
        """,
    )
    line = '"$0" -m torch.distributed.run --standalone --local-addr 127.0.0.1 --nproc_per_node 2 train.py'
    recording = project.record("sh", "-c", f"PYTHONPATH=. {line}", sys.executable, variables={"COMPATSHIM": "1"})
    assert recording.losses == [2, 2, 2]
    assert not any(is_running(event["pid"]) for event in recording.events)


def test_an_error_comes_as_data(project):
    project.write("train.py", "def load():\n import apex.amp\ntry:\n load()\nexcept ImportError:\n raise KeyError(1)")
    recording = project.record()
    error, (cause,) = recording.error, recording.error.causes
    assert (recording.status, error.type, error.message, error.bases[0]) == (1, "KeyError", "1", "LookupError")
    assert (cause.missing_module, cause.frames[-1]) == ("apex", (str(project.folder / "train.py"), 2, "load"))


@pytest.mark.parametrize(
    "ending",
    [
        "sys.excepthook = print; fail()",
        "try: fail()\n except Exception: sys.exit(1)",
        "multiprocessing.get_context('spawn').Process(target=fail).start()",
        "multiprocessing.get_context('fork').Process(target=fail).start()",
        "import torch; list(torch.utils.data.DataLoader([1], num_workers=1, collate_fn=fail))",
    ],
)
def test_the_first_error_of_any_process_is_found(project, ending):
    start = "import multiprocessing, sys\ndef fail(*_): open('data.csv')\nif __name__ == '__main__':\n "
    project.write("train.py", start + ending)
    error = project.record().error
    original = [error, *error.causes][-1]
    assert (original.type, original.file, original.frames[-1].line) == ("FileNotFoundError", "data.csv", 2)


def test_a_program_that_ends_well_and_its_long_output(project):
    project.write("train.py", "print('x' * 500_000, 'end')")
    recording = project.record(echo=False)
    assert (recording.status, recording.reached_steps, recording.error, recording.losses) == (0, False, None, [])
    assert len(recording.output) == 200_000 and recording.output.endswith("end\n")
    with pytest.raises(FileNotFoundError, match="there is no command nothing"):
        project.record("nothing")


def test_the_time_limit(project):
    recording = project.record("sleep", "100", seconds=0.2)
    assert recording.timed_out and recording.status != 0


def test_ctrl_c_leaves_nothing_behind(project, tmp_path):
    project.write("train.py", STUBBORN)
    (tmp_path / "temporary").mkdir()
    code = (
        "import os, pathlib, signal, sys; from compatshim.training.recording import record;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "record([sys.executable, 'train.py'], cwd=pathlib.Path(), variables=dict(os.environ), steps=1, seconds=99)"
    )
    options = {"cwd": project.folder, "env": environment(TMPDIR=tmp_path / "temporary"), "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **options) as recorder:
        worker = int(recorder.stderr.readline().split()[1])
        recorder.send_signal(signal.SIGINT)
        recorder.communicate()
    assert not is_running(worker) and not os.listdir(tmp_path / "temporary")


def test_the_recorder_needs_only_python_3_6():
    for file in (ROOT / "compatshim/training/boot").rglob("*.py"):
        tree = ast.parse(file.read_bytes(), feature_version=(3, 6))
        imported = [node.module or "" for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
        assert not {"__future__", "compatshim", "dataclasses"} & {name.split(".")[0] for name in imported}, file


def test_a_tool_that_fails_without_harm_is_not_the_error(project):
    project.write("train.py", "import subprocess, sys\nsubprocess.run([sys.executable, '-m', 'absent'])\n1 / 0")
    assert project.record().error.type == "ZeroDivisionError"
