"""torch.amp.GradScaler, which takes the device first, on top of the CUDA-only one."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import torch
from torch.cuda.amp import grad_scaler as cuda


class _BaseOfTheCudaScaler(type):
    """In later releases the CUDA scaler is a subclass of this one, and not the other way round."""

    def __instancecheck__(cls, instance: object) -> bool:
        return cls.__subclasscheck__(type(instance))

    def __subclasscheck__(cls, subclass: type) -> bool:
        return super().__subclasscheck__(subclass) or (cls is GradScaler and issubclass(subclass, cuda.GradScaler))


# The stock methods, in a class that is no relation of theirs.
_methods = {name: value for name, value in vars(cuda.GradScaler).items() if name not in ("__dict__", "__weakref__")}
_StockMethods: Any = type("GradScaler", (), _methods)


class GradScaler(_StockMethods, metaclass=_BaseOfTheCudaScaler):
    """CUDA goes to the stock methods. Other devices have no scaling kernels, so their arithmetic is done here."""

    def __init__(
        self,
        device: str = "cuda",
        init_scale: float = 2.0**16,
        growth_factor: float = 2.0,
        backoff_factor: float = 0.5,
        growth_interval: int = 2000,
        enabled: bool = True,
    ) -> None:
        self._device = device
        super().__init__(init_scale, growth_factor, backoff_factor, growth_interval, enabled and device == "cuda")
        if enabled and device != "cuda":
            assert growth_factor > 1 > backoff_factor, "growth_factor must be above 1, and backoff_factor below"
            self._enabled, self._scale, self._growth_tracker = True, None, None
            self._init_scale, self._init_growth_tracker, self._growth_interval = init_scale, 0, growth_interval
            self._growth_factor, self._backoff_factor = growth_factor, backoff_factor
            self._forget_optimizers()

    def _forget_optimizers(self) -> None:
        self._per_optimizer_states: Any = defaultdict(cuda._refresh_per_optimizer_state)

    def _is_stock(self) -> bool:
        return self._device == "cuda" or not self._enabled

    def scale(self, outputs: Any) -> Any:
        if self._is_stock():
            return super().scale(outputs)
        if not isinstance(outputs, torch.Tensor):
            scaled = map(self.scale, outputs)
            return type(outputs)(scaled) if isinstance(outputs, (list, tuple)) else scaled
        if self._scale is None:
            self._lazy_init_scale_growth_tracker(outputs.device)
        return outputs * self._get_scale_async().reshape(())

    def _unscale_grads_(self, optimizer: Any, inv_scale: Any, found_inf: Any, allow_fp16: bool) -> Any:
        if self._is_stock():
            return super()._unscale_grads_(optimizer, inv_scale, found_inf, allow_fp16)
        grads = [p.grad for group in optimizer.param_groups for p in group["params"] if p.grad is not None]
        if not allow_fp16 and any(grad.dtype == torch.float16 for grad in grads):
            raise ValueError("float16 gradients cannot be unscaled; keep the parameters in float32")
        with torch.no_grad():
            for values in (grad._values() if grad.is_sparse else grad for grad in grads):
                found_inf.masked_fill_(~values.isfinite().all(), 1)
                values.mul_(inv_scale.reshape(()))
        return {found_inf.device: found_inf} if grads else {}

    def update(self, new_scale: Any = None) -> None:
        if self._is_stock():
            return super().update(new_scale)
        scale, clean_steps = self._check_scale_growth_tracker("update")
        checks = [it for state in self._per_optimizer_states.values() for it in state["found_inf_per_device"].values()]
        assert checks or new_scale is not None, "update() needs a step() or unscale_() before it"
        if new_scale is not None:
            scale.fill_(float(new_scale))
        elif any(checks):
            scale.mul_(self._backoff_factor)
            clean_steps.zero_()
        elif clean_steps.add_(1) == self._growth_interval:
            grown = scale * self._growth_factor
            scale.copy_(torch.where(grown.isfinite(), grown, scale))
            clean_steps.zero_()
        self._forget_optimizers()

    def __reduce_ex__(self, protocol: Any) -> Any:
        if type(self) is not GradScaler:
            return super().__reduce_ex__(protocol)
        # Saved under the stock name, to load without the shim. That class cannot scale on other devices.
        return cuda.GradScaler, (1.0, 2.0, 0.5, 1, False), self.__getstate__()

    def __deepcopy__(self, memo: dict[int, Any]) -> GradScaler:
        import copy

        duplicate = object.__new__(type(self))
        duplicate.__setstate__(copy.deepcopy(self.__getstate__(), memo))
        return duplicate
