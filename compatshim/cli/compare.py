"""Check that a project computes what it did on its own old releases.

Builds the project's true old stack, and runs the program on that and on
today's, on the CPU and with the same seeds. Tells rounding from a real
difference, and names the line where the runs part. What these runs write is
thrown away.
"""

from __future__ import annotations

import linecache
import math
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from . import UsageError, curves, options, terminal
from .run.command import command_line

if TYPE_CHECKING:
    from ..training.comparison import Outcome
    from ..training.sides import Sides

EXAMPLES = """\
  compatshim compare train.py --batch-size 2
  compatshim compare --steps 100 --plot losses.svg -m paper.train
  compatshim compare --against ~/envs/paper/bin/python train.py
"""
_VERDICTS = {
    "same": ("green", "The runs are the same."),
    "rounding": ("green", "The runs differ only by rounding: each step agrees when it starts from the same weights."),
    "differs": ("red", "The runs differ."),
    "unrepeatable": ("yellow", "The program does not repeat itself, so the runs cannot be compared."),
}


def configure(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [OPTIONS] (SCRIPT | -m MODULE | -- COMMAND) [ARGS...]"
    parser.add_argument("--steps", type=options.count, default=20, metavar="N", help="backward passes (default: 20)")
    parser.add_argument(
        "--timeout", type=options.seconds, default=1800, metavar="SECONDS", help="for each run (default: 1800)"
    )
    parser.add_argument("--against", default="", metavar="PYTHON", help="the old side (default: build it)")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the losses into an .svg or .png file")
    parser.add_argument("--env", metavar="PATH", help="the environment (default: the project's .venv)")
    parser.add_argument("--json", action="store_true", help="print JSON")
    options.add(parser)


def run(arguments: Namespace) -> int:
    from ..training.comparison import Comparison
    from ..training.sides import prepare

    command_line(arguments.program, "compare")
    plot = arguments.plot
    if plot and (plot.suffix.lower() not in curves.PICTURE_FORMATS or not plot.parent.is_dir()):
        raise UsageError(f"--plot takes an .svg or .png file in a folder that exists, not {plot}")
    chosen = options.given(arguments, is_for_this_python=False)
    if chosen.get("device", "cpu") != "cpu":
        raise UsageError("compare runs both sides on the CPU, and takes no other --device")
    place = Path(arguments.env).expanduser().resolve() if arguments.env else None
    sides = prepare(arguments.program, place, arguments.against, chosen, terminal.say)
    limits = arguments.steps, arguments.timeout
    outcome = Comparison(sides.old, sides.new, sides.project, sides.era, *limits, terminal.say).run()
    if arguments.json:
        losses = {side: [it if math.isfinite(it) else None for it in found] for side, found in outcome.losses.items()}
        causes = [{"id": id or None, "text": text} for id, text in outcome.causes]
        terminal.print_json({**vars(outcome), "losses": losses, "causes": causes, **sides.releases})
    else:
        show(outcome, sides)
    if plot:
        plot.write_bytes((curves.as_svg if plot.suffix.lower() == ".svg" else curves.as_png)(outcome.losses))
    return 0 if outcome.verdict in ("same", "rounding") else 1


def show(outcome: Outcome, sides: Sides) -> None:
    print("\n".join(["", *curves.as_text(outcome.losses, terminal.width()), ""]))
    rows = []
    for side, releases in sides.releases.items():
        seconds = outcome.seconds_per_step[side]
        speed = "" if seconds is None else f", {1000 * seconds:,.1f} ms a step"
        rows.append((side, f"torch {releases.get('torch')} on Python {releases['python']}{speed}"))
    if outcome.step is not None:
        rows.append((f"step {outcome.step}", f"{outcome.what}: {outcome.detail}"))
    if outcome.place:
        file, _, line = outcome.place.rpartition(":")
        rows.append((outcome.place, linecache.getline(str(sides.project / file), int(line)).strip()))
    rows += [(id or "likely cause", text) for id, text in outcome.causes]
    style, sentence = _VERDICTS[outcome.verdict]
    print(terminal.paint(f"{outcome.verdict}: {sentence}", style))
    terminal.print_table(rows)
