"""Which remedies a failure leads to, and whose fault it is."""

import pytest

from compatshim.diagnose import causes
from compatshim.engine.actions import Install, Launch, Move, SetUp

INSTALLED = {name: name for name in ("torch", "peft", "bitsandbytes", "triton", "einops")}


def failure(message, *frames):
    lines = ["Traceback (most recent call last):", '  File "/paper/train.py", line 7, in <module>']
    for frame in frames:
        package, function = frame.split()
        lines.append(f'  File "/paper/.venv/lib/python3.12/site-packages/{package}/a.py", line 1, in {function}')
    return causes.Failure("\n".join([*lines, message]))


@pytest.mark.parametrize(
    ("message", "frames", "actions", "fault"),
    [
        ("ModuleNotFoundError: No module named 'cv2'", [], [Install("opencv-python")], "uncovered"),
        ("ModuleNotFoundError: No module named 'never_heard_of'", [], [], "uncovered"),
        ("ModuleNotFoundError: No module named 'models.mine'", [], [], "program"),
        (
            "ModuleNotFoundError: No module named 'triton.ops'",
            ["peft <module>", "bitsandbytes <module>"],
            [Move("bitsandbytes")],
            "uncovered",
        ),
        (
            "ImportError: cannot import name 'pack' from 'einops'",
            [],
            [SetUp(), Move("einops", later=False), Move("einops")],
            "uncovered",
        ),
        (
            "AttributeError: 'State' object has no attribute 'x'",
            ["peft f", "bitsandbytes __getattr__"],
            [Move("peft"), Move("bitsandbytes", later=False), Move("bitsandbytes")],
            "program",
        ),
        ("RuntimeError: cannot load MPI library", [], [Install("mpich>=4.1")], "uncovered"),
        ("KeyError: 'RANK'", [], [Launch()], "uncovered"),
        ("RuntimeError: mat1 and mat2 shapes cannot be multiplied", ["peft forward", "torch linear"], [], "program"),
        ("FileNotFoundError: [Errno 2] No such file or directory: 'a.csv'", ["peft load"], [], "data"),
        ("torch.OutOfMemoryError: CUDA out of memory", ["torch forward"], [], "machine"),
        ("compatshim.era.EraInDoubt: train.py:7: the result depends on the era", [], [], "era"),
    ],
)
def test_remedies_and_blame(message, frames, actions, fault):
    found = failure(message, *frames)
    assert (causes.actions_for(found, INSTALLED), causes.whose_fault(found)[0]) == (actions, fault)
