"""`amp.initialize`, and the scaling of losses that it sets up."""

from __future__ import annotations

import contextlib
from collections import OrderedDict
from types import MethodType, SimpleNamespace
from typing import Any, Iterator

import torch
from torch import Tensor, nn

from . import _casts
from ._fp16_utils import convert_network
from ._scaling import LossScaler, MasterWeights, clear_gradients, master_params

__all__ = ["_amp_state", "initialize", "load_state_dict", "master_params", "scale_loss", "state_dict"]

_OPTIONS = "cast_model_type", "patch_torch_functions", "keep_batchnorm_fp32", "master_weights", "loss_scale"
_LEVELS = {
    "O0": (torch.float32, False, None, False, 1.0),
    "O1": (None, True, None, None, "dynamic"),
    "O2": (torch.float16, False, True, True, "dynamic"),
    "O3": (torch.float16, False, False, False, 1.0),
}
#: Programs read the scale from here, under apex's names.
_amp_state = SimpleNamespace(opt_properties=None, loss_scalers=[], verbosity=1)


def initialize(
    models: Any,
    optimizers: Any = None,
    enabled: bool = True,
    opt_level: str = "O1",
    cast_model_type: Any = None,
    patch_torch_functions: bool | None = None,
    keep_batchnorm_fp32: bool | str | None = None,
    master_weights: bool | None = None,
    loss_scale: float | str | None = None,
    cast_model_outputs: Any = None,
    num_losses: int = 1,
    verbosity: int = 1,
    min_loss_scale: float | None = None,
    max_loss_scale: float = 2.0**24,
) -> Any:
    """Changes the models and optimizers in place, and returns them as they were given."""
    _amp_state.verbosity = verbosity
    if not enabled:
        _amp_state.opt_properties = SimpleNamespace(enabled=False)
        return models if optimizers is None else (models, optimizers)
    given = cast_model_type, patch_torch_functions, keep_batchnorm_fp32, master_weights, loss_scale
    options = _amp_state.opt_properties = _options(opt_level, given)
    _amp_state.loss_scalers = [
        LossScaler(options.loss_scale, min_loss_scale=min_loss_scale, max_loss_scale=max_loss_scale)
        for _ in range(num_losses)
    ]
    for model in _listed(models):
        _prepare_model(model, options, cast_model_outputs)
    for optimizer in _listed(optimizers):
        if hasattr(optimizer, "_amp_stash"):
            raise RuntimeError("an optimizer may pass through amp.initialize only once")
        optimizer._amp_stash = _ScaledOptimizer(optimizer, bool(options.master_weights))
    return models if optimizers is None else (models, optimizers)


def _listed(things: Any) -> list[Any]:
    return list(things) if isinstance(things, (list, tuple)) else [] if things is None else [things]


def _options(level: str, given: tuple[Any, ...]) -> SimpleNamespace:
    if level not in _LEVELS:
        raise RuntimeError(f"opt_level is one of {', '.join(_LEVELS)}, with the letter O; got {level!r}")
    chosen = {name: value for name, value in zip(_OPTIONS, given) if value is not None}
    if level == "O1" and {"keep_batchnorm_fp32", "master_weights"} & chosen.keys():
        raise RuntimeError("O1 keeps all weights in float32, so it takes no keep_batchnorm_fp32 or master_weights")
    options = SimpleNamespace(enabled=True, opt_level=level, **{**dict(zip(_OPTIONS, _LEVELS[level])), **chosen})
    options.keep_batchnorm_fp32 = options.keep_batchnorm_fp32 in (True, "True")
    return options


def _prepare_model(model: Any, options: SimpleNamespace, output_dtype: Any) -> None:
    if isinstance(model, (nn.DataParallel, nn.parallel.DistributedDataParallel)):
        raise RuntimeError(f"wrap the model in {type(model).__name__} after amp.initialize, not before")
    if any(it.dtype == torch.float16 for it in model.parameters()):
        raise RuntimeError("amp.initialize takes a float32 model, and casts it itself")
    dtype = options.cast_model_type
    if dtype:
        if options.keep_batchnorm_fp32:
            convert_network(model, dtype)
        else:
            model.to(dtype)
        for module in model.modules():
            module._register_state_dict_hook(_save_as_float32)
    if dtype or output_dtype:
        _cast_around_forward(model, dtype, output_dtype or torch.float32)
    if options.patch_torch_functions:
        if any(it.is_cuda for it in model.parameters()):
            _casts.switch_on()
        else:
            _widen_inputs(model)


def _to(dtype: Any) -> Any:
    return lambda it: it.to(dtype) if dtype and (not isinstance(it, Tensor) or it.is_floating_point()) else it


def _cast_around_forward(model: Any, input_dtype: Any, output_dtype: Any) -> None:
    inner = model.forward

    def forward(*args: Any, **kwargs: Any) -> Any:
        args, kwargs = _casts.mapped((args, kwargs), _to(input_dtype))
        return _casts.mapped(inner(*args, **kwargs), _to(output_dtype))

    model.forward = forward


def _widen_inputs(model: Any) -> None:
    """Off the GPU, O1 runs in float32, though the program may halve its batches. The hook is in no checkpoint."""

    def widen(value: Any) -> Any:
        return value.float() if isinstance(value, Tensor) and value.dtype == torch.float16 else value

    def hook(module: Any, inputs: Any) -> Any:
        return _casts.mapped(inputs, widen) if module is model else None

    nn.modules.module.register_module_forward_pre_hook(hook)


def _save_as_float32(module: Any, state: dict[str, Any], *_: Any) -> None:
    for key, value in state.items():
        if isinstance(value, Tensor) and value.dtype == torch.float16:
            state[key] = value.float()


class _ScaledOptimizer:
    """Unscales an optimizer's gradients, and makes it skip the step after an overflow."""

    def __init__(self, optimizer: Any, has_masters: bool) -> None:
        self.optimizer, self.has_masters = optimizer, has_masters
        self.masters = MasterWeights()
        #: The gradients from before the backward passes that are still scaled. None when there are no such passes.
        self.earlier: dict[Tensor, Tensor | None] | None = None
        self.must_skip = False
        self.stock_step = optimizer.step
        optimizer.step = MethodType(lambda _, *args, **kwargs: self.step(*args, **kwargs), optimizer)
        if has_masters:
            optimizer.zero_grad = self.zero_grad

    def make_masters(self) -> None:
        """As in apex this happens late, so that a checkpoint may be loaded after `initialize`."""
        if self.has_masters:
            self.masters.take_over(self.optimizer)

    def set_gradients_aside(self) -> None:
        if self.earlier is None:
            self.make_masters()
            self.earlier = {it: it.grad for it in master_params(self.optimizer)}
            clear_gradients([*self.earlier, *(parameter for parameter, _ in self.masters.pairs)], to_none=True)

    def unscale(self, scale: float) -> list[Tensor]:
        """Adds the new gradients, unscaled, to those that were set aside. Returns the new ones as they were."""
        sources = {master: parameter for parameter, master in self.masters.pairs}
        scaled = []
        for stepped, earlier in (self.earlier or {}).items():
            new = sources.get(stepped, stepped).grad
            if new is None:
                stepped.grad = earlier
                continue
            scaled.append(new)
            unscaled = new.to(stepped.dtype) * (1 / scale)
            stepped.grad = unscaled if earlier is None else earlier + unscaled
        self.earlier = None
        return scaled

    def step(self, *args: Any, **kwargs: Any) -> Any:
        result = None
        if self.must_skip:
            self.must_skip = False
            if _amp_state.verbosity:
                scales = ", ".join(str(it.loss_scale()) for it in _amp_state.loss_scalers)
                print(f"Gradient overflow: the step is skipped, and the loss scale is now {scales}")
        else:
            with _casts.disable_casts():
                result = self.stock_step(*args, **kwargs)
            self.masters.copy_to_model()
        clear_gradients([master for _, master in self.masters.pairs], to_none=True)
        return result

    def zero_grad(self) -> None:
        self.make_masters()
        clear_gradients([master for _, master in self.masters.pairs], to_none=True)
        halves = [parameter for parameter, _ in self.masters.pairs]
        clear_gradients([*master_params(self.optimizer), *halves], to_none=False)


@contextlib.contextmanager
def scale_loss(
    loss: Tensor,
    optimizers: Any,
    loss_id: int = 0,
    model: Any = None,
    delay_unscale: bool = False,
    delay_overflow_check: bool = False,
) -> Iterator[Tensor]:
    """Gives the loss to call `backward` on. After the block, the gradients have their true size."""
    options = _amp_state.opt_properties
    if options is None:
        raise RuntimeError("amp.initialize must be called before amp.scale_loss")
    if not options.enabled:
        yield loss
        return
    scaler = _amp_state.loss_scalers[loss_id]
    scale = scaler.loss_scale()
    is_scaled = options.master_weights or scaler.dynamic or scale != 1
    stashes = [optimizer._amp_stash for optimizer in _listed(optimizers)] if is_scaled else []
    for stash in stashes:
        stash.set_gradients_aside()
    with _casts.disable_casts():  # Autocast would reach the backward pass, which apex's wrappers did not.
        yield scaled(scale, loss)
    if is_scaled and not delay_unscale:
        gradients = [gradient for stash in stashes for gradient in stash.unscale(scale)]
        if not delay_overflow_check and scaler.update(gradients):
            for stash in stashes:
                stash.must_skip = True


def scaled(scale: float, loss: Tensor) -> Tensor:
    """The recorder of `try` watches this, to report the loss at its true size."""
    return loss.float() * scale


def state_dict(destination: Any = None) -> Any:
    state = OrderedDict() if destination is None else destination
    for number, scaler in enumerate(_amp_state.loss_scalers):
        state[f"loss_scaler{number}"] = {"loss_scale": scaler.loss_scale(), "unskipped": scaler._unskipped}
    return state


def load_state_dict(state_dict: Any) -> None:
    if unexpected := [key for key in state_dict if "loss_scaler" not in key]:
        raise RuntimeError(f"amp's state has no keys {unexpected}")
    for scaler, saved in zip(_amp_state.loss_scalers, state_dict.values()):
        scaler._loss_scale, scaler._unskipped = saved["loss_scale"], saved["unskipped"]
