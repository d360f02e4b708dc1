from __future__ import annotations

import importlib.util
from typing import Any

from compatshim import Changes
from compatshim.era.under_an_era import EraPatch, run_as_old_code

from .._supply import names_of, needs_the_real

REAL = "pip install tensorflow. The stand-in has only TensorFlow 1's summary writer, logging, files and HParams."
MESSAGES = "Event HistogramProto SessionLog Summary SummaryMetadata".split()


class Tensor:
    """Nothing is one. Libraries such as einops test their input against this class once they see the module."""

    __init__ = needs_the_real("tensorflow", "Tensor", REAL)


class Variable:
    __init__ = needs_the_real("tensorflow", "Variable", REAL)


def set_random_seed(seed: int) -> None:
    """The stand-in draws no random numbers."""


def package() -> dict[str, Any]:
    names = {"__version__": "1.15.5", "Tensor": Tensor, "Variable": Variable, "set_random_seed": set_random_seed}
    return {**names, **messages()}


def messages() -> dict[str, Any]:
    """A project that wants only HParams needs no tensorboard."""
    if importlib.util.find_spec("tensorboard") is None:
        return dict.fromkeys([*MESSAGES, "FileWriter"], _needs_tensorboard)
    return names_of("tensorflow._summary", " ".join([*MESSAGES, "FileWriter"]))


def _needs_tensorboard(*_: Any, **__: Any) -> None:
    raise ModuleNotFoundError("No module named 'tensorboard', with which the stand-in for tensorflow writes summaries")


def version_1() -> dict[str, Any]:
    parts = {name: importlib.import_module(f"tensorflow.{name}") for name in ("gfile", "logging", "summary")}
    return {**package(), **parts}


MODULES: dict[str, Any] = {
    "tensorflow": package,
    "tensorflow.summary": messages,
    "tensorflow.logging": lambda: names_of("tensorflow._logging"),
    "tensorflow.gfile": lambda: names_of("tensorflow._files"),
    "tensorflow.contrib": dict,
    "tensorflow.contrib.training": lambda: names_of("tensorflow._hparams"),
    "tensorflow.compat": dict,
    "tensorflow.compat.v1": version_1,
}


def apply(changes: Changes, _: None) -> None:
    from .._for_old_code import supply_to_old_code

    supply_to_old_code(changes, MODULES, REAL)


def reproduce() -> None:
    run_as_old_code("""
        import tensorflow as tf

        assert tf.contrib.training.HParams(rate=0.1, layers=2).parse("layers=3").values() == {"rate": 0.1, "layers": 3}
    """)


PATCH = EraPatch(
    "tensorflow.missing",
    fault="Old torch projects use TensorFlow 1 to write logs or to hold settings. It needs Python 3.7 or older.",
    fix="Where no TensorFlow is installed, gives old code `tf.summary.FileWriter` and its messages on tensorboard, "
    "`HParams`, `tf.logging` and `tf.gfile`. Graphs and sessions raise an error.",
    remedy="Use `torch.utils.tensorboard`, and a dataclass for the settings.",
    link="https://www.tensorflow.org/guide/migrate",
    symptoms=[r"No module named 'tensorflow['.]"],
    if_missing=True,
    apply=apply,
    reproducer=reproduce,
)
