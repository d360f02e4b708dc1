from __future__ import annotations

from typing import Any, Mapping

from compatshim import Changes, Patch
from compatshim.kit.pickles import gained, upgrade_on_unpickle

State = Mapping[str, Any]


def flat_weight_names(rnn: State) -> list[str]:
    return [name for layer in rnn.get("all_weights") or rnn["_all_weights"] for name in layer]


def recomputed_the_scale(upsample: State) -> bool | None:
    """Until torch 1.6, which also brought this set, a fractional factor only decided the output's size."""
    is_before_1_6 = "_non_persistent_buffers_set" not in upsample
    return True if is_before_1_6 and upsample.get("scale_factor") is not None else None


def convolution(state: State) -> State:
    if "_reversed_padding_repeated_twice" in state or "padding" not in state:
        return {}
    if "_padding_repeated_twice" in state:  # torch 1.5, which did not reverse it.
        return {"_reversed_padding_repeated_twice": state["_padding_repeated_twice"]}
    # Before that, circular padding was shared out between the two sides, and any other mode meant zeros.
    if state.get("padding_mode") == "circular":
        # An empty slice lost a padding of 1 altogether.
        shares = [(0, 0) if pad == 1 else (pad - pad // 2, pad // 2) for pad in state["padding"][::-1]]
        return {"_reversed_padding_repeated_twice": [side for share in shares for side in share]}
    both_sides = [pad for pad in state["padding"][::-1] for _ in range(2)]
    return {"_reversed_padding_repeated_twice": both_sides, "padding_mode": "zeros"}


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
        "kdim": lambda attention: attention["embed_dim"],
        "vdim": lambda attention: attention["embed_dim"],
    },
    "PReLU": {"init": 0.25},
    "ParameterDict": {"_keys": lambda state: dict.fromkeys(state["_parameters"])},
    "ParameterList": {"_size": lambda state: len(state["_parameters"])},
    "RNNBase": {
        "_flat_weights_names": flat_weight_names,
        "_flat_weights": lambda rnn: [rnn["_parameters"].get(name, rnn.get(name)) for name in flat_weight_names(rnn)],
    },
    "SmoothL1Loss": {"beta": 1.0},
    "Transformer": {"batch_first": False},
    "TransformerDecoderLayer": {"norm_first": False},
    "TransformerEncoder": {"enable_nested_tensor": False, "use_nested_tensor": False, "mask_check": True},
    "TransformerEncoderLayer": {"norm_first": False, "activation_relu_or_gelu": 0},
    "Upsample": {"recompute_scale_factor": recomputed_the_scale},
}
ATTRIBUTES = sorted({name for values in GAINED.values() for name in values} - {"beta", "init"})


def apply(changes: Changes, torch: Any) -> None:
    upgrades = {getattr(torch.nn, name): gained(getattr(torch.nn, name), **values) for name, values in GAINED.items()}
    upgrade_on_unpickle(changes, {**upgrades, torch.nn.modules.conv._ConvNd: convolution})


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
    "`recompute_scale_factor` and GELU's `approximate`. Circular padding and fractional scale factors meant "
    "something else when some of them were saved.",
    fix="Adds them on loading, with the values that keep the old behaviour.",
    remedy="Save the `state_dict()` instead of the module.",
    link="https://github.com/ultralytics/yolov5/issues/6948",
    symptoms=[rf"'\w+' object has no attribute '({'|'.join(ATTRIBUTES)}|_reversed_padding_repeated_twice)'"],
    releases=">=1.2",
    apply=apply,
    reproducer=reproduce,
)
