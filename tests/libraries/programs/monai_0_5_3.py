# needs: monai==0.5.3
import numpy as np
import torch
from monai.losses import DiceLoss
from monai.networks.nets import UNet
from monai.transforms import Compose, Flip, Resize, ScaleIntensity, ToTensor

prepare = Compose([ScaleIntensity(), Resize((8, 8)), Flip(), ToTensor()])
image = prepare(np.arange(256.0).reshape(1, 16, 16))[None]
assert image.shape == (1, 1, 8, 8) and image[0, 0, 0, 0] > 0.9
assert UNet(2, 1, 1, channels=(4, 8), strides=(2,))(image).shape == image.shape
assert DiceLoss()(torch.ones_like(image), torch.ones_like(image)).item() == 0
