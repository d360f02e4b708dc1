from ..._argument_order import argument_order

PATCH = argument_order(
    "torchvision",
    __file__,
    example="from torchvision.models.detection import FasterRCNN\n"
    "backbone = nn.Sequential()\nbackbone.out_channels = 1\n"
    "rpn = [None, None, 2000, 1000, 2000, 1000, 0.7, 0.7, 0.3, 256, 0.5]\n"
    "FasterRCNN(backbone, 2, 800, 1333, None, None, *rpn, None, None, None, 0.25).roi_heads.score_thresh",
    old_value="0.25",
)
