from ..._argument_order import argument_order

PATCH = argument_order(
    "scipy",
    __file__,
    example="from scipy import linalg\nlinalg.solve([[2.0]], [4.0], False, False, False, False, None, False).tolist()",
    old_value="[2.0]",
)
