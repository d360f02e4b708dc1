"""MobileNet's removed blocks, as subclasses of the general ones that replaced them."""

from __future__ import annotations

import copy
from typing import Any

from torch import nn
from torchvision import ops
from torchvision.models._utils import _make_divisible


class _SavedAsItsBase:
    """A pickle names torchvision's class, so that it loads without the shim. A deep copy keeps its class."""

    def __reduce_ex__(self, protocol: Any) -> Any:
        if _SavedAsItsBase not in type(self).__bases__:  # The user's subclass.
            return super().__reduce_ex__(protocol)
        return object.__new__, (type(self).__bases__[-1],), vars(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        twin = memo[id(self)] = object.__new__(type(self))
        vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin


class ConvBNActivation(_SavedAsItsBase, ops.Conv2dNormActivation):
    def __init__(
        self,
        in_planes: int,
        out_planes: int,
        kernel_size: int = 3,
        stride: int = 1,
        groups: int = 1,
        norm_layer: Any = None,
        activation_layer: Any = None,
        dilation: int = 1,
    ) -> None:
        layers = {"norm_layer": norm_layer or nn.BatchNorm2d, "activation_layer": activation_layer or nn.ReLU6}
        super().__init__(in_planes, out_planes, kernel_size, stride, groups=groups, dilation=dilation, **layers)


class SqueezeExcitation(_SavedAsItsBase, ops.SqueezeExcitation):
    def __init__(self, input_channels: int, squeeze_factor: int = 4) -> None:
        squeezed = _make_divisible(input_channels // squeeze_factor, 8)
        super().__init__(input_channels, squeezed, scale_activation=nn.Hardsigmoid)
