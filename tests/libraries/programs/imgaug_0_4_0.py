# needs: imgaug==0.4.0 opencv-python-headless==4.10.0.84 six imageio scikit-image lazy_loader shapely
import numpy as np
from imgaug import augmenters

image = np.arange(12, dtype=np.uint8).reshape(2, 2, 3)
pipeline = augmenters.Sequential([augmenters.Fliplr(1.0), augmenters.Add(5), augmenters.Multiply(2)])
assert (pipeline(image=image) == (image[:, ::-1] + 5) * 2).all()
