from __future__ import annotations

import functools
from typing import Any

from compatshim import Changes, Patch

MODULES = (
    "alexnet densenet efficientnet googlenet inception mobilenetv2 mobilenetv3 regnet resnet shufflenetv2 "
    "squeezenet vgg vision_transformer"
)
# Keys that were not their builder's name.
KEYS = {
    "inception_v3": "inception_v3_google",
    "shufflenet_v2_x0_5": "shufflenetv2_x0.5",
    "shufflenet_v2_x1_0": "shufflenetv2_x1.0",
}


@functools.lru_cache(maxsize=None)  # One dict for good, because callers edit it.
def model_urls(module: Any) -> dict[str, str]:
    from torchvision.models import get_model_weights, list_models

    weights = {name: get_model_weights(name) for name in module.__all__ if name in list_models()}
    # IMAGENET1K_V1 is what pretrained=True gave.
    return {KEYS.get(name, name): it.IMAGENET1K_V1.url for name, it in weights.items() if hasattr(it, "IMAGENET1K_V1")}


def apply(changes: Changes, torchvision: Any) -> None:
    def supply(module: Any) -> None:
        changes.supply_lazily(module, "model_urls", lambda: model_urls(module))

    for name in MODULES.split():
        changes.after_import(f"torchvision.models.{name}", supply)


def reproduce() -> None:
    from torchvision.models.vgg import model_urls

    assert model_urls["vgg16"].endswith("/vgg16-397923af.pth")


PATCH = Patch(
    "torchvision.model_urls",
    fault="torchvision 0.15 removed the `model_urls` table from each classifier's module.",
    fix="Rebuilds it from the IMAGENET1K_V1 weights. Editing the table no longer redirects torchvision's downloads.",
    remedy="Use the weights' own address, such as `VGG16_Weights.IMAGENET1K_V1.url`.",
    link="https://docs.pytorch.org/vision/stable/models.html",
    symptoms=[
        r"cannot import name 'model_urls' from 'torchvision",
        r"module 'torchvision\S+' has no attribute 'model_urls'",
    ],
    releases=">=0.15",
    probe=lambda torchvision: "model_urls" not in vars(torchvision.models.vgg),
    apply=apply,
    reproducer=reproduce,
)
