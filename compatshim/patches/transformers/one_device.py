from __future__ import annotations

from typing import Any

from compatshim import Changes, Unavailable
from compatshim.engine import settings
from compatshim.patches.torch.cuda_redirect import NeedsDevice

_SPREAD_OVER_GPUS = ("auto", "balanced", "balanced_low_0", "sequential")


def asks_for_every_gpu(*args: Any, device_map: Any = None, **kwargs: Any) -> bool:
    return isinstance(device_map, str) and device_map in _SPREAD_OVER_GPUS


def load_onto_the_first(stock: Any, *args: Any, **kwargs: Any) -> Any:
    return stock(*args, **{**kwargs, "device_map": {"": 0}})


def asks_for_float16(arguments: Any) -> bool:
    return settings.DEVICE == "cpu" and bool(arguments.fp16 or arguments.fp16_full_eval)


def train_in_float32(stock: Any, arguments: Any) -> Any:
    arguments.fp16 = arguments.fp16_full_eval = False
    return stock(arguments)


def apply(changes: Changes, transformers: Any) -> None:
    def wrap(module: Any) -> None:
        changes.wrap(module.PreTrainedModel, "from_pretrained", when=asks_for_every_gpu, fix=load_onto_the_first)

    def wrap_arguments(module: Any) -> None:
        changes.wrap(module.TrainingArguments, "__post_init__", when=asks_for_float16, fix=train_in_float32)

    changes.after_import("transformers.modeling_utils", wrap)
    changes.after_import("transformers.training_args", wrap_arguments)


def reproduce() -> None:
    import tempfile
    from importlib.util import find_spec

    import torch
    import transformers

    if torch.cuda.is_available():
        raise Unavailable("this machine has a GPU")
    if not find_spec("accelerate"):
        raise Unavailable("accelerate is not installed")
    with tempfile.TemporaryDirectory() as folder:
        transformers.GPT2Model(transformers.GPT2Config(n_embd=4, n_layer=1, n_head=1)).save_pretrained(folder)
        assert transformers.GPT2Model.from_pretrained(folder, device_map="auto").device.type == "cpu"
        assert not transformers.TrainingArguments(folder, fp16=True).fp16


PATCH = NeedsDevice(
    "transformers.one_device",
    fault='With no GPU, old releases refuse `fp16=True`, and under `device_map="auto"` a quantized model.',
    fix="With COMPATSHIM_DEVICE the whole model goes to that device, as to a single GPU. On the CPU, `fp16` is off.",
    remedy='Pass `device_map={"": "cpu"}`.',
    link="https://huggingface.co/docs/accelerate/concept_guides/big_model_inference",
    symptoms=[
        r"Some modules are dispatched on the CPU or the disk",
        r"(?s)get_balanced_memory.*ZeroDivisionError",
        r"FP16 Mixed precision training .* can only be used on CUDA",
    ],
    releases=">=4.20,<4.45",
    apply=apply,
    reproducer=reproduce,
)
