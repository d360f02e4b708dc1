# needs: pytorchvideo==0.1.5 fvcore iopath portalocker yacs termcolor tabulate av
import torch
from pytorchvideo.transforms import UniformTemporalSubsample
from pytorchvideo.transforms.augmentations import AugmentTransform

video = torch.arange(4.0).reshape(1, 4, 1, 1)
assert UniformTemporalSubsample(2)(video).flatten().tolist() == [0.0, 3.0]
assert AugmentTransform("Rotate", prob=1.0)(torch.ones(2, 3, 8, 8)).shape == (2, 3, 8, 8)
