"""Notes what each statement of the project leaves in its variables, in the steps where the two runs part."""

import collections
import functools
import json
import os
import sys
import types
from typing import Any, Dict, List, Optional, Tuple

from .. import hooks, steps
from . import summaries
from .project import name_in_the_project
from .statements import Chain, Statement, statement_at

#: In one step, a statement is noted this many times at most.
_MOST_VISITS = 40
_MISSING = object()


class _Tracer:
    def __init__(self, plan: Dict[str, Any], process: str) -> None:
        self.plan, self.project = plan, plan["project"]
        self.path = os.path.join(plan["folder"], "{}-{}.trace".format("old" if plan["is_old"] else "new", process))
        self.pid = os.getpid()
        self.step = 0
        self.visits: Dict[Tuple[str, int], int] = collections.Counter()
        #: By frame: the statement at work, the name of this visit to it, and the random states before it.
        self.running: Dict[Any, Tuple[Statement, Optional[str], Dict[str, int]]] = {}
        self.jpegs: Dict[Any, List[Any]] = {}

    def begin_step(self, step: int) -> None:
        self.step, self.visits = step, collections.Counter()
        self.running.clear()
        is_traced = step in self.plan["traced_steps"]
        sys.settrace(self.on_call if is_traced else None)
        frame: Any = sys._getframe()
        while frame is not None:
            frame.f_trace = self.on_line if is_traced and self.file_of(frame) else None
            frame = frame.f_back

    def end_step(self, step: int) -> None:
        self.write(made_step=step)
        self.begin_step(step + 1)

    def file_of(self, frame: Any) -> Optional[str]:
        code = frame.f_code
        is_an_expression = code.co_name.startswith("<") and code.co_name != "<module>"
        return None if is_an_expression else name_in_the_project(code.co_filename, self.project)

    def on_call(self, frame: Any, event: str, value: Any) -> Any:
        return self.on_line if os.getpid() == self.pid and self.file_of(frame) else None

    def on_line(self, frame: Any, event: str, value: Any) -> Any:
        if event == "return":
            self.finish(frame, value)
        elif event == "line":
            file = str(self.file_of(frame))
            statement = statement_at(os.path.join(self.project, file), frame.f_lineno or 0)
            if statement is not None and (frame not in self.running or self.running[frame][0] is not statement):
                self.finish(frame, None)
                self.begin(frame, file, statement)
        return self.on_line

    def begin(self, frame: Any, file: str, statement: Statement) -> None:
        self.visits[file, statement.line] += 1
        visit = self.visits[file, statement.line]
        if visit > _MOST_VISITS or not statement.is_compared:
            self.running[frame] = statement, None, {}
            return
        name = f"{file}:{statement.line} {self.step} {visit}"
        self.running[frame] = statement, name, summaries.random_states()
        if "PIL.JpegImagePlugin" in sys.modules:  # Pillow decodes a file only when its pixels are first used.
            read = [_resolve(chain, frame)[1] for chain in statement.read]
            self.jpegs[frame] = [it for it in read if summaries.is_a(it, "PIL.JpegImagePlugin", "JpegImageFile")]
        if self.plan["traces_gradients"] and self.step == self.plan["traced_steps"][-1]:
            for chain in statement.read:
                label, value = _resolve(chain, frame)
                tensors = value.parameters() if _is_a_layer(value) else summaries.tensors_in(value)
                for number, tensor in enumerate(tensors):
                    if getattr(tensor, "requires_grad", False):
                        tensor.register_hook(functools.partial(self.note_gradient, name, label, number))

    def finish(self, frame: Any, returned: Any) -> None:
        statement, name, states_before = self.running.pop(frame, (None, None, {}))
        if statement is None or name is None:
            return
        named = [_resolve(chain, frame) for chain in statement.chains]
        values, scalars = {}, {}
        for label, value in [("the decoded JPEG", self.jpegs.pop(frame, None)), *named, ("the result", returned)]:
            if isinstance(value, (int, float)) or summaries.is_a(value, "numpy", "number"):
                scalars[label] = _summary(summaries.number, value)
            elif label not in values:
                values[label] = _summary(summaries.summary, value)
        states = summaries.random_states()
        self.write(
            visit=name,
            values={label: parts for label, parts in values.items() if parts},
            scalars=scalars,
            assigned=[label for label, _ in named[: statement.assigned]],
            states=states,
            draws=[generator for generator, state in states_before.items() if state != states[generator]],
            takes_a_set=any(isinstance(value, (set, frozenset)) for _, value in named) or ("set",) in statement.chains,
            receives=statement.is_a_loop or ("next",) in statement.chains,
            reads_an_image=any(
                chain[-1] in ("imread", "convert") or chain == ("Image", "open") for chain in statement.chains
            ),
            updates=any(
                chain[-1] == "step" and summaries.is_a(value, "torch.optim", "Optimizer")
                for chain, (_, value) in zip(statement.chains, named)
            ),
        )

    def note_gradient(self, visit: str, label: str, number: int, gradient: Any) -> None:
        if gradient is not None:
            self.write(gradient_of=label, number=number, visit=visit, parts=_summary(summaries.summary, gradient))

    def write(self, **entry: Any) -> None:
        with open(self.path, "a") as file:
            file.write(json.dumps(entry) + "\n")


def watch(plan: Dict[str, Any]) -> None:
    """Each process that multiprocessing starts, such as a DataLoader's worker, gets a trace of its own."""
    tracers: List[_Tracer] = []

    def trace(process: str) -> None:
        tracers[:] = [_Tracer(plan, process)]
        tracers[0].begin_step(0)

    def run_child(stock: Any, process: Any, *args: Any, **kwargs: Any) -> Any:
        trace("child-" + "-".join(map(str, process._identity)))
        return stock(process, *args, **kwargs)

    trace("main-" + os.environ.get("RANK", "0"))
    hooks.after_import("multiprocessing.process", lambda it: hooks.wrap(it.BaseProcess, "_bootstrap", run_child))
    steps.listeners.append(lambda step, loss: tracers[0].end_step(step))


def _summary(summarize: Any, value: Any) -> Any:
    """The program may hold anything, and must not be the worse for it."""
    try:
        return summarize(value)
    except Exception:
        return None


def _is_a_layer(value: Any) -> bool:
    return summaries.is_a(value, "torch.nn", "Module") and "_parameters" in vars(value)


def _resolve(chain: Chain, frame: Any) -> Tuple[str, Any]:
    """Follows the attributes as far as that needs no code of the program's. Returns the name reached and its value."""
    value = frame.f_locals.get(chain[0], frame.f_globals.get(chain[0]))
    length = 1
    for name in chain[1:]:
        if isinstance(value, (types.ModuleType, type)) or summaries.is_a(value, "torch.optim", "Optimizer"):
            break
        held = _attribute(value, name)
        if held is _MISSING:
            break
        value, length = held, length + 1
    is_only_a_holder = chain[:length] == ("self",)
    return ".".join(chain[:length]), None if is_only_a_holder else value


def _attribute(value: Any, name: str) -> Any:
    if summaries.is_a(value, "torch", "Tensor"):
        return value.grad if name == "grad" and value.is_leaf else _MISSING
    own = summaries.attributes_of(value)
    for holder in own, own.get("_parameters"), own.get("_buffers"), own.get("_modules"):
        if isinstance(holder, dict) and name in holder:
            return holder[name]
    return _MISSING
