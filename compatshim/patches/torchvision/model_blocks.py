from compatshim import Patch
from compatshim.kit import beside, resolve


def reproduce() -> None:
    block = resolve("torchvision.models.mobilenet").ConvBNReLU(3, 8, stride=2)
    assert [type(layer).__name__ for layer in block] == ["Conv2d", "BatchNorm2d", "ReLU6"]
    assert block(resolve("torch").ones(2, 3, 4, 4)).shape == (2, 8, 2, 2)


PATCH = Patch(
    "torchvision.model_blocks",
    fault="torchvision removed MobileNet's blocks `ConvBNReLU`, `ConvBNActivation` and its own `SqueezeExcitation`.",
    fix="Rebuilds them with the same layers and parameter names. They are saved as torchvision's own blocks.",
    remedy="Use `torchvision.ops.Conv2dNormActivation` with `activation_layer=nn.ReLU6`, and `ops.SqueezeExcitation`.",
    link="https://github.com/pytorch/vision/releases/tag/v0.14.0",
    releases=">=0.9",
    rows=beside(__file__),
    reproducer=reproduce,
)
