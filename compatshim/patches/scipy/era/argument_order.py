from ..._argument_order import argument_order

PATCH = argument_order(
    "scipy",
    __file__,
    example="from scipy import linalg\nlinalg.solve([[1, 1], [0, 1]], [3, 1], *[False] * 4, None, True).tolist()",
    old_value="[2.0, 1.0]",
)
