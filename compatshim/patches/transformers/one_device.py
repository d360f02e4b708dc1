from __future__ import annotations

from typing import Any

from compatshim import Changes, Unavailable
from compatshim.patches.torch.cuda_redirect import NeedsDevice

_SPREAD_OVER_GPUS = ("auto", "balanced", "balanced_low_0", "sequential")


def asks_for_every_gpu(*args: Any, device_map: Any = None, **kwargs: Any) -> bool:
    return isinstance(device_map, str) and device_map in _SPREAD_OVER_GPUS


def load_onto_the_first(stock: Any, *args: Any, **kwargs: Any) -> Any:
    return stock(*args, **{**kwargs, "device_map": {"": 0}})


def apply(changes: Changes, transformers: Any) -> None:
    def wrap(module: Any) -> None:
        changes.wrap(module.PreTrainedModel, "from_pretrained", when=asks_for_every_gpu, fix=load_onto_the_first)

    changes.after_import("transformers.modeling_utils", wrap)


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


PATCH = NeedsDevice(
    "transformers.one_device",
    fault='With `device_map="auto"` and no GPU, old releases refuse a quantized model or divide by zero GPUs.',
    fix="With COMPATSHIM_DEVICE the whole model goes to that device, as it would go to a single GPU.",
    remedy='Pass `device_map={"": "cpu"}`.',
    link="https://huggingface.co/docs/accelerate/concept_guides/big_model_inference",
    symptoms=[r"Some modules are dispatched on the CPU or the disk", r"(?s)get_balanced_memory.*ZeroDivisionError"],
    releases=">=4.20,<4.45",
    apply=apply,
    reproducer=reproduce,
)
