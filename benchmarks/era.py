"""What an era costs old code, as ratios to the same code with the shim on and no era.

Run it in a stack with torch. Words after it pick rows: step, loop or import. The path of another Python, such as one
with torch 1.8, adds the training steps as ratios to that one.
"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
import warnings
from contextlib import nullcontext
from functools import partial
from importlib.util import find_spec
from pathlib import Path

ERA = "torch-1.4"
CLEAN = {name: value for name, value in os.environ.items() if not name.startswith("COMPATSHIM")}

OLD_PROGRAM = """
import math
import torch
import torch.nn.functional as F
from torch import nn

class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.norm, self.relu = nn.Conv2d(32, 32, 3, padding=1), nn.BatchNorm2d(32), nn.ReLU()

    def forward(self, x):
        return self.relu(self.norm(self.conv(x)) + x)

class Convolutions(nn.Module):
    def __init__(self):
        super().__init__()
        self.blocks, self.head = nn.Sequential(*[Block() for _ in range(6)]), nn.Linear(32, 10)

    def forward(self, x):
        return self.head(F.adaptive_avg_pool2d(self.blocks(x), 1).view(x.size(0), -1))

class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.project, self.norm = nn.Linear(128, 384), nn.LayerNorm(128)
        self.up, self.down = nn.Linear(128, 512), nn.Linear(512, 128)

    def forward(self, x):
        query, key, value = (it.view(len(x), -1, 4, 32).transpose(1, 2) for it in self.project(x).chunk(3, -1))
        weights = F.softmax(query @ key.transpose(2, 3) / math.sqrt(key.size(-1)), -1)
        x = self.norm(x + (F.dropout(weights, 0.1) @ value).transpose(1, 2).contiguous().view(x.size()))
        return x + self.down(F.relu(self.up(x)))

class Transformer(nn.Module):
    def __init__(self):
        super().__init__()
        self.blocks, self.head = nn.Sequential(Attention(), Attention()), nn.Linear(128, 10)

    def forward(self, x):
        return self.head(self.blocks(x).mean(1))

class Dense(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second, self.head = nn.Linear(256, 128), nn.Linear(128, 128), nn.Linear(128, 10)

    def forward(self, x):
        return self.head(F.relu(self.second(F.relu(self.first(x.view(-1, 256))))))

def training_step(model, *shape):
    x, labels = torch.randn(shape), torch.randint(10, shape[:1])
    optimizer = torch.optim.Adam(model.parameters(), 1e-6)

    def step():
        optimizer.zero_grad()
        scores = model(x)
        F.cross_entropy(scores, labels).backward()
        optimizer.step()
        return (scores.argmax(1) == labels).float().sum().item() / len(labels)

    return step

convolutions = training_step(Convolutions(), 16, 32, 16, 16)
transformer = training_step(Transformer(), 8, 64, 128)
dense = training_step(Dense(), 64, 16, 16)

def counters(count=20000):
    total = 0.0
    for i in range(1, count):
        total += i / 3 + (i * i) % 7 - i // 5
    return total

def arguments(values=[i / 7 for i in range(20000)], rate=0.9, scale=3):
    mean = 0.0
    for value in values:
        mean = mean * rate + (value / scale + value * value % 7) * (1 - rate)
    return mean

def edit_distance(first="kitten" * 12, second="sitting" * 12):
    table = [[i + j for j in range(len(second) + 1)] for i in range(len(first) + 1)]
    for i in range(1, len(first) + 1):
        for j in range(1, len(second) + 1):
            cost = first[i - 1] != second[j - 1]
            table[i][j] = min(table[i - 1][j] + 1, table[i][j - 1] + 1, table[i - 1][j - 1] + cost)
    return table[-1][-1]

def blend(old, new, rate):
    return old * rate + new * (1 - rate)

def calls(count=20000):
    mean = 0.0
    for i in range(count):
        mean = blend(mean, i / 3, 0.9)
    return mean
"""
STEPS = {"convolutions": "convolutions", "transformer": "a transformer", "dense": "a small dense network"}
LOOPS = {
    "counters": "a loop on counters",
    "arguments": "a loop on arguments and a list's items",
    "edit_distance": "a loop that fills a table",
    "calls": "a loop that calls a one-line function",
}


def variables(era):
    settings = {"COMPATSHIM": "1", "COMPATSHIM_ERA": era, "PYTHONDONTWRITEBYTECODE": "", "PYTHONWARNINGS": "ignore"}
    return {**CLEAN, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", **settings}


def row(label, measure, pairs):
    """Interleaves the two sides, alternating which goes first, and prints the median of the pairs' ratios."""
    measure(""), measure(ERA)
    times = [(measure(""), measure(ERA)) if i % 2 else (measure(ERA), measure(""))[::-1] for i in range(pairs)]
    base, ratio = statistics.median(a for a, _ in times), statistics.median(b / a for a, b in times)
    print(f"| {label} | {base * 1e3:.1f} ms | {ratio:.3f}x |", flush=True)


def running(wanted):
    """Both sides share a process, since two processes differ by several percent in how their memory lies."""
    import torch

    import compatshim
    from compatshim.era import compile_as_old

    torch.set_num_threads(1)
    warnings.simplefilter("ignore")
    sides = {"": {}, ERA: {}}
    exec(OLD_PROGRAM, sides[""])
    compatshim.set_era(ERA)
    exec(compile_as_old(OLD_PROGRAM, "<old program>"), sides[ERA])

    def seconds(name, era):
        with nullcontext() if era else compatshim.disabled("*.era.*"):
            return min(timeit.repeat(sides[era][name], timer=time.process_time, number=1, repeat=4))

    for name, label in STEPS.items() if "step" in wanted else ():
        row(f"a step of {label}", partial(seconds, name), pairs=40)
    for name, label in LOOPS.items() if "loop" in wanted else ():
        row(label, partial(seconds, name), pairs=20)


def against(python):
    """Each side is a process that times the step that it is asked for."""
    serving = "import sys, time, timeit\nfor name in sys.stdin:\n    step = globals()[name.strip()]\n"
    serving += "    print(min(timeit.repeat(step, timer=time.process_time, number=1, repeat=4)), flush=True)"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "steps.py")
        script.write_text(OLD_PROGRAM + serving)
        sides = {
            "": subprocess.Popen([python, script], env={**variables(""), "COMPATSHIM": "0"}, **pipes),
            ERA: subprocess.Popen([sys.executable, script], env=variables(ERA), **pipes),
        }

        def seconds(name, era):
            print(name, file=sides[era].stdin, flush=True)
            return float(sides[era].stdout.readline())

        for name, label in STEPS.items():
            row(f"a step of {label}, beside the other Python", partial(seconds, name), pairs=10)
        for side in sides.values():
            side.communicate()


def model_code(folder, lines=50_000):
    """Real model code: torchvision's, as many times over as it takes. Returns the names of the copies."""
    source = Path(find_spec("torchvision").origin).parent
    size = sum(len(file.read_text().splitlines()) for file in (source / "models").rglob("*.py"))
    names = [f"project{number}" for number in range(-(-lines // size))]
    for name in names:
        shutil.copytree(source / "models", folder / name / "models", ignore=shutil.ignore_patterns("__pycache__"))
        (folder / name / "__init__.py").write_text("from . import models\n")
    for file in folder.glob("project*/models/**/*.py"):
        dots = "." * len(file.relative_to(folder).parts[1:])
        text = file.read_text().replace(f"from {dots}", "from torchvision.")
        file.write_text(re.sub(r"@register_model.*", "", text))  # torchvision has taken those names.
    return names, size * len(names)


def only_arithmetic(folder):
    """The worst case: nearly every line is rewritten."""
    function = "def f{0}(a, b):\n    c = a / b + {0}\n    d = c * 2 - a // 3\n    return max(c, d) % 7\n\n"
    names = [f"module{number}" for number in range(100)]
    for name in names:
        (folder / f"{name}.py").write_text("".join(map(function.format, range(100))))
    return names, 50_000


def importing(folder, write_project, kind):
    names, lines = write_project(folder)
    (folder / "start.py").write_text(
        "import gc, os, sys, time, torchvision\n"
        "gc.freeze()\n"
        "for line in sys.stdin:\n"
        "    if not os.fork():\n"
        "        start = time.process_time()\n"
        f"        import {', '.join(names)}\n"
        "        print(time.process_time() - start, flush=True)\n"
        "        os._exit(0)\n"
        "    assert os.wait()[1] == 0\n"
        "os._exit(0)\n"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    sides = {
        era: subprocess.Popen([sys.executable, folder / "start.py"], env=variables(era), **pipes) for era in ("", ERA)
    }

    def seconds(era):
        print(file=sides[era].stdin, flush=True)
        return float(sides[era].stdout.readline())

    base, under_era = seconds(""), seconds(ERA)
    print(f"| the first import of {lines:,} lines of {kind} | {base * 1e3:.1f} ms | {under_era / base:.3f}x |")
    row("the same once cached", seconds, pairs=30)
    for side in sides.values():
        side.communicate()


if __name__ == "__main__":
    wanted = sys.argv[1:] or ["step", "loop", "import"]
    print(f"Python {sys.version.split()[0]}\n\n| | no era | {ERA} |\n| --- | --- | --- |")
    if "import" in wanted:
        for write_project, kind in (model_code, "model code"), (only_arithmetic, "nothing but arithmetic"):
            with tempfile.TemporaryDirectory() as temporary:
                importing(Path(temporary), write_project, kind)
    if {"step", "loop"} & set(wanted):
        running(wanted)
    for python in filter(os.path.isfile, wanted):
        against(python)
