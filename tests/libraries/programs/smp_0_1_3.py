# needs: segmentation-models-pytorch==0.1.3 timm==0.3.2 pretrainedmodels==0.7.4 efficientnet-pytorch==0.6.3 munch six
import segmentation_models_pytorch as smp
import torch

model = smp.Unet("resnet18", encoder_weights=None, classes=2, activation="softmax2d").eval()
assert torch.allclose(model(torch.ones(1, 3, 32, 32)).sum(1), torch.ones(1, 32, 32))
