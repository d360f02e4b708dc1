import importlib

import pytest
import torch
from support import names_in_rows

import compatshim  # noqa: F401

import torchvision  # isort: skip
from torchvision.transforms import functional  # isort: skip

IMAGE = torch.arange(9.0).reshape(1, 3, 3)


@pytest.mark.parametrize(("module", "name"), names_in_rows("torchvision.moved_names"))
def test_every_moved_name_resolves(module, name):
    found = getattr(importlib.import_module(module), name)
    assert callable(found) or (isinstance(found, dict) and found)


def test_a_moved_module_is_an_attribute_too():
    assert torchvision.transforms.functional_tensor._get_image_size(IMAGE) == [3, 3]


def test_model_urls_have_their_old_keys():
    models = torchvision.models
    assert models.resnet.model_urls["resnet50"].endswith("resnet50-0676ba61.pth")
    assert "shufflenetv2_x1.0" in models.shufflenetv2.model_urls
    assert list(importlib.import_module("torchvision.models.inception").model_urls) == ["inception_v3_google"]


@pytest.mark.filterwarnings("ignore")
def test_old_keywords_mean_their_successors():
    bilinear = torchvision.transforms.InterpolationMode.BILINEAR
    assert torch.equal(functional.rotate(IMAGE, 30.0, resample=2), functional.rotate(IMAGE, 30.0, bilinear))
    assert functional.affine(IMAGE, 0.0, [1, 0], 1.0, [0.0], fillcolor=[7.0])[0, 0].tolist() == [7, 0, 1]


@pytest.mark.filterwarnings("ignore")
def test_a_wrapped_function_still_scripts_and_compiles():
    want = functional.rotate(IMAGE, 90.0)
    assert torch.equal(torch.jit.script(functional.rotate)(IMAGE, 90.0), want)
    if hasattr(torch, "compile"):
        assert torch.equal(
            torch.compile(lambda x: functional.rotate(x, 90.0), fullgraph=True, backend="eager")(IMAGE), want
        )
