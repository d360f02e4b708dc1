"""A state-dict hook that is registered through a weak proxy of its module."""

from __future__ import annotations

import weakref
from typing import Any

from compatshim import Changes, Patch


def is_a_proxy(module: Any, *args: Any, **kwargs: Any) -> bool:
    return type(module) in weakref.ProxyTypes


def register_on_the_module(stock: Any, proxy: Any, *args: Any, **kwargs: Any) -> Any:
    return stock(proxy.train.__self__, *args, **kwargs)  # A bound method is the only way back from a proxy.


def apply(changes: Changes, torch: Any) -> None:
    changes.wrap(torch.nn.Module, "_register_load_state_dict_pre_hook", when=is_a_proxy, fix=register_on_the_module)


def reproduce() -> None:
    import inspect

    import torch

    layer, seen = torch.nn.Linear(1, 1), []
    register: Any = torch.nn.Module._register_load_state_dict_pre_hook
    if "with_module" in inspect.signature(register).parameters:
        register(weakref.proxy(layer), lambda module, *_: seen.append(module.in_features), True)
        layer.load_state_dict(layer.state_dict())
        assert seen == [1]


PATCH = Patch(
    "torch.hook_on_a_proxy",
    fault="Lightning 1.6 and 1.7 register a hook through a weak proxy of the module, which torch 1.13 refuses.",
    fix="Registers it on the module itself, of which torch keeps only a weak reference.",
    remedy="Pass the module, or use Lightning 1.8 or later.",
    link="https://github.com/pytorch/pytorch/releases/tag/v1.13.0",
    symptoms=[r"cannot create weak reference to 'weak(ref\.)?(CallableProxyType|callableproxy)'"],
    releases=">=1.13",
    apply=apply,
    reproducer=reproduce,
)
