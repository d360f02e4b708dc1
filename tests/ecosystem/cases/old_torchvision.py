import copy
import pickle

import torch
from running import judged_by


def described(block):
    """Its parameters' names, and its result once they hold fixed values."""
    for weight in block.parameters():
        weight.data = torch.linspace(-1, 2, weight.numel()).reshape(weight.shape)
    result = block.double().eval()(torch.linspace(-1, 1, 8 * 9, dtype=torch.float64).reshape(1, 8, 3, 3) / 9)
    assert b"compatshim" not in pickle.dumps(block) and type(copy.deepcopy(block)) is type(block)
    assert torch.equal(*(next(it.parameters()) for it in (block, pickle.loads(pickle.dumps(block)))))
    return list(block.state_dict()), result.detach()[0, :2]


@judged_by("torch-1.8")
def mobilenet_blocks():
    from torchvision.models.mobilenetv2 import ConvBNActivation, ConvBNReLU
    from torchvision.models.mobilenetv3 import SqueezeExcitation

    yield described(ConvBNReLU(8, 4, stride=2)), described(ConvBNReLU(8, 8, 1, 1, groups=8))
    yield (
        described(ConvBNActivation(8, 2, activation_layer=torch.nn.Hardswish, dilation=2)),
        described(SqueezeExcitation(8)),
    )


@judged_by("torch-1.4")
def old_calls():
    from PIL import Image
    from torchvision.datasets.utils import makedir_exist_ok
    from torchvision.models import resnet
    from torchvision.transforms.transforms import _pil_interpolation_to_str
    from torchvision.utils import save_image

    makedir_exist_ok("a/b")
    save_image(torch.arange(8.0).reshape(2, 1, 2, 2), "a/b/c.png", 1, 0, True, (0, 9))
    yield Image.open("a/b/c.png"), sorted(_pil_interpolation_to_str.items())
    model = resnet._resnet("resnet18", resnet.BasicBlock, [1, 1, 1, 1], False, True, num_classes=3)
    yield sum(weight.numel() for weight in model.parameters())


@judged_by("torch-2.3")
def hooks_of_v2():
    from torchvision.transforms import v2

    class Shift(v2.Transform):
        def _get_params(self, inputs):
            return {"by": len(inputs)}

        def _transform(self, image, params):
            return image + params["by"]

    return v2.Compose([Shift(), v2.ToDtype(torch.float64)])(torch.ones(1, 1, 2), "a label")
