"""Where the evidence leaves a change of meaning open, a program runs until the two meanings give different values."""

import json
import time
from pathlib import Path

import pytest

from compatshim.era.compiler import behaviours
from compatshim.era.dates import Era, parse_limits

TODAY = time.strftime("%Y-%m-%d")
TRAIN = "import numpy as np\nlevel = np.uint8(200)\nprint(int(level + 1), flush=True)\n"
OVERFLOW = "print(int(level + 100))\n"


@pytest.mark.parametrize("guess", ["2023-05", TODAY, None])
def test_it_stops_at_the_first_difference_whichever_side_the_guess_is_on(project, environment, guess):
    project.write("train.py", f"{TRAIN}try:\n    {OVERFLOW}except:\n    pass\nprint('went on')")
    environment.store(era_limits=["2023-01-01", TODAY], **({"era": guess} if guess else {}))
    done = environment.python("train.py", check=False)
    assert (done.returncode, done.stdout) == (1, "201\n")
    message = done.stderr.partition("EraInDoubt: ")[2]
    assert message.startswith(f"{project.folder / 'train.py'}:5: ") and OVERFLOW in message
    old, new = (line.split() for line in message.splitlines() if line.startswith("  --era"))
    assert (old[-1], new[-1]) == ("300", "44")
    for choice in old, new:
        assert environment.says("train.py", COMPATSHIM_ERA=choice[1]) == ["201", choice[-1], "went", "on"]


def test_a_handler_that_names_it_can_catch_it(project, environment):
    handlers = "except EraInDoubt as doubt:\n    print(*doubt.choices.values())\nexcept Exception:\n    pass"
    project.write("train.py", f"from compatshim.era import EraInDoubt\n{TRAIN}try:\n    {OVERFLOW}{handlers}")
    environment.store(era="2023-05", era_limits=["2023-01-01", TODAY])
    assert environment.says("train.py") == ["201", "300", "44"]


def test_limits_that_leave_nothing_open_stop_nothing(project, environment):
    project.write("train.py", TRAIN + OVERFLOW)
    environment.store(era="2023-05", era_limits=["2023-01-01", "2024-06-15"])
    assert environment.says("train.py") == ["201", "300"]


@pytest.mark.parametrize(
    "start",
    [
        "subprocess.run([sys.executable, '-c', 'import train; train.work(0)'], check=True)",
        "multiprocessing.Pool(1).map(work, [0])",
        "multiprocessing.pool.ThreadPool(1).map(work, [0])",
        "thread = threading.Thread(target=work, args=[0]); thread.start(); thread.join()",
    ],
)
def test_it_stops_from_a_child_a_pool_and_a_thread(project, environment, start):
    imports = "import multiprocessing.pool, subprocess, sys, threading\n"
    main = f"if __name__ == '__main__':\n    {start}\n    print('went on')"
    project.write("train.py", f"{imports}{TRAIN}def work(_):\n    {OVERFLOW}{main}")
    environment.store(era="2023-05", era_limits=["2023-01-01", TODAY])
    done = environment.python("train.py", check=False, timeout=60)
    assert done.returncode == 1 and "EraInDoubt: " in done.stderr and "went on" not in done.stdout


def test_set_era_ends_the_doubt_and_none_ends_the_era(project, environment):
    project.write("work.py", TRAIN + OVERFLOW)
    environment.store(era=TODAY, era_limits=["2023-01-01", TODAY])
    for era, expected in ("2023", "300"), ("none", "44"), ("", "44"):
        program = f"import numpy, compatshim; compatshim.set_era({era!r}); import work"
        assert environment.says("-c", program) == ["201", expected]
    environment.store(era="2023")
    assert environment.says("work.py", COMPATSHIM_ERA="None") == ["201", "44"]
    environment.store(era="none", era_limits=["2023-01-01", TODAY])
    assert environment.says("work.py") == ["201", "44"]


@pytest.mark.parametrize("days", [["2020-01-01"], ["2021-01-01", "2020-01-01"], ["2019", "2020"]])
def test_wrong_limits_are_refused(days):
    with pytest.raises(ValueError, match="must be a first and a last day"):
        parse_limits(days)


STEP = "p = torch.ones(2, requires_grad=True)\noptimizer = torch.optim.{}\np.sum().backward()\noptimizer.step()\n"
SCHEDULE = STEP.format("SGD([p], 1.0)") + "scheduler = torch.optim.lr_scheduler.{}\n"
#: Snippets for the behaviours whose own example shows only a dtype or an attribute, or raises today.
LATER_DIFFERENCES = {
    "torch.era.bitwise_dtype": "(torch.tensor([200], dtype=torch.uint8) & torch.tensor([255])) + 100",
    "torch.era.clamp_dtype": "torch.tensor([3, 0]).clamp(0.5, 2.5)",
    "torch.era.full_dtype": "torch.full((2,), 2) ** 70",
    "torch.era.remainder_dtype": "torch.tensor([7]) % 2.5",
    "torch.era.scheduler_resume": SCHEDULE.format("LambdaLR(optimizer, abs)")
    + "torch.optim.lr_scheduler.LambdaLR(optimizer, abs, last_epoch=3)",
    "torch_geometric.era.self_loops_result": "from torch_geometric.utils import add_self_loops\n"
    "add_self_loops(torch.tensor([[0], [1]]))[0]",
    "scipy.era.mode_shape": "from scipy import stats\nstats.mode(np.ones((2, 3)))[0][0]",
    "torch.era.zero_grad": STEP.format("SGD([p], 0.1, momentum=0.9)") + "optimizer.zero_grad()\noptimizer.step()",
}
MORE_DIFFERENCES = [
    "nn.Upsample(scale_factor=0.7)(torch.arange(5.0)[None, None])",
    "nn.Conv1d(1, 1, 3, padding=1, padding_mode='reflect')(torch.ones(1, 1, 5))",
    "x = torch.tensor([7.0, -7.0])\nx //= 2\nx",
    "((torch.tensor([4, 10]) / 2 + 1)[1] / 4)",
    "def f(x): return x * 0.5\ntorch.jit.script(f)(torch.tensor([3]))",
    "def f(a: float, x): return a * x\ntorch.jit.script(f)(0.5, torch.tensor([3]))",
    "def f(x): return x // 2\ntorch.jit.script(f)(torch.tensor([-3]))",
    "def f(x): return x // 2\ntorch.compile(f, backend='eager')(torch.tensor([-3]))",
]
#: These give the same values in every era, and their value is as the program would have it without any doubt.
NO_DIFFERENCES = {
    "(torch.tensor([4, 8]) / 2 + 1).float().tolist()": "[3.0, 5.0]",
    "x = torch.tensor([7, 9])\nx //= 2\nx.tolist()": "[3, 4]",
    "(torch.tensor([7.0]) / 2).tolist(), (torch.full((1,), 7.0) / 2).tolist()": "([3.5], [3.5])",
    "def f(x): return x // 2\ntorch.jit.script(f)(torch.tensor([3])).item()": "1",
    "(torch.arange(3) > 0).sum().item()": "2",
    "F.cosine_similarity(torch.randn(9, 9), torch.randn(9, 9)).dim()": "1",
    "nn.CrossEntropyLoss()(torch.zeros(2, 1), torch.tensor([0, 0])).abs().item()": "0.0",
    "round(float(np.float32(0.1) * 3 - 0.3), 5) + 0": "0.0",
    "torch.zeros(3).argmax().dim(), torch.multinomial(torch.ones(9), 3).dim()": "(0, 1)",
    STEP.format("Adam([p])") + "optimizer.zero_grad()\n(p * 0).sum().backward()\noptimizer.step()": "None",
    STEP.format("SGD([p], 0.5)") + "optimizer.zero_grad()\noptimizer.step()\np.tolist()": "[0.5, 0.5]",
    SCHEDULE.format("MultiStepLR(optimizer, [5, 9])") + "scheduler.step()\noptimizer.param_groups[0]['lr']": "1.0",
    SCHEDULE.format("StepLR(optimizer, 5)") + "scheduler.step()\noptimizer.param_groups[0]['lr']": "1.0",
}


@pytest.mark.parametrize(
    "guess", ["2018-12-07", pytest.param("2020-01-01", marks=pytest.mark.matrix), pytest.param(TODAY, id="today")]
)
def test_every_change_of_meaning_stops_and_nothing_else_does(environment, guess):
    for package in "torchvision", "torch_geometric", "pandas", "scipy":
        pytest.importorskip(package)
    limits = ["2018-12-07", TODAY]
    in_doubt = [it for it in behaviours() if it.other_side(Era(guess, guess), parse_limits(limits))]
    snippets = {LATER_DIFFERENCES.get(it.id, it.example): it.id for it in in_doubt}
    environment.store(era=guess, era_limits=limits)
    asked = json.dumps([*snippets, *MORE_DIFFERENCES, *NO_DIFFERENCES])
    found = json.loads(environment.python(Path(__file__).with_name("programs") / "doubts.py", input=asked).stdout)
    assert len(snippets) > 25
    unstopped = {snippets.get(it, it): found[it] for it in [*snippets, *MORE_DIFFERENCES] if isinstance(found[it], str)}
    assert (unstopped, {it: found[it] for it in NO_DIFFERENCES if found[it] != NO_DIFFERENCES[it]}) == ({}, {})
    blamed_on_another = {id for it, id in snippets.items() if f"({id})" not in found[it]["message"]}
    assert blamed_on_another <= {"torch.era.scheduler_resumed_rate"}  # A resumed scheduler differs in two ways.
    assert list(found["x = torch.tensor([7.0, -7.0])\nx //= 2\nx"]["choices"].values()) == [
        "-3.0 as element 1 of 2",
        "-4.0 as element 1 of 2",
    ]
