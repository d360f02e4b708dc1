from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch
from compatshim.kit.pickles import fill_on_unpickle


def flat_weight_names(rnn: Any) -> list[str]:
    return [name for layer in rnn._all_weights for name in layer]


# The values switch off later fast paths, whose results differ at padded positions.
GAINED: dict[str, dict[str, Any]] = {
    "AvgPool2d": {"divisor_override": None},
    "AvgPool3d": {"divisor_override": None},
    "CrossEntropyLoss": {"label_smoothing": 0.0},
    "EmbeddingBag": {"padding_idx": None, "include_last_offset": False},
    "GELU": {"approximate": "none"},
    "Hardsigmoid": {"inplace": False},
    "Hardswish": {"inplace": False},
    "KLDivLoss": {"log_target": False},
    "MultiheadAttention": {
        "batch_first": False,
        "kdim": lambda attention: attention.embed_dim,
        "vdim": lambda attention: attention.embed_dim,
    },
    "PReLU": {"init": 0.25},
    "ParameterDict": {"_keys": lambda parameters: dict.fromkeys(parameters._parameters)},
    "ParameterList": {"_size": lambda parameters: len(parameters._parameters)},
    "RNNBase": {
        "_flat_weights_names": flat_weight_names,
        "_flat_weights": lambda rnn: [getattr(rnn, name, None) for name in flat_weight_names(rnn)],
    },
    "SmoothL1Loss": {"beta": 1.0},
    "Transformer": {"batch_first": False},
    "TransformerDecoderLayer": {"norm_first": False},
    "TransformerEncoder": {"enable_nested_tensor": False, "use_nested_tensor": False, "mask_check": True},
    "TransformerEncoderLayer": {"norm_first": False, "activation_relu_or_gelu": 0},
    "Upsample": {"recompute_scale_factor": None},
}
CONVOLUTION = {"_reversed_padding_repeated_twice": lambda conv: [pad for pad in reversed(conv.padding) for _ in (0, 1)]}
ATTRIBUTES = sorted({name for values in (*GAINED.values(), CONVOLUTION) for name in values} - {"beta", "init"})


def apply(changes: Changes, torch: Any) -> None:
    table = {getattr(torch.nn, name): values for name, values in GAINED.items()}
    fill_on_unpickle(changes, {**table, torch.nn.modules.conv._ConvNd: CONVOLUTION})


def reproduce() -> None:
    import pickle

    import torch

    model = torch.nn.Sequential(torch.nn.Upsample(scale_factor=2), torch.nn.AvgPool2d(2), torch.nn.GELU())
    for module, attribute in zip(model, ["recompute_scale_factor", "divisor_override", "approximate"]):
        vars(module).pop(attribute, None)
    assert abs(pickle.loads(pickle.dumps(model))(torch.ones(1, 1, 1, 1)).item() - 0.841345) < 1e-5


PATCH = Patch(
    "torch.old_pickles",
    fault="Whole modules pickled by an older torch lack attributes that were added later, such as Upsample's "
    "`recompute_scale_factor` and GELU's `approximate`.",
    fix="Adds them on loading, with the values that keep the old behaviour.",
    remedy="Save the `state_dict()` instead of the module.",
    link="https://github.com/ultralytics/yolov5/issues/6948",
    symptoms=[rf"'\w+' object has no attribute '({'|'.join(ATTRIBUTES)})'"],
    releases=">=1.2",
    apply=apply,
    reproducer=reproduce,
)
