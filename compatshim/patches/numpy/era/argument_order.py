from ..._argument_order import argument_order

PATCH = argument_order(
    "numpy",
    __file__,
    example="np.histogram([0, 1], 1, None, None, [2.0, 3.0])[0].tolist()",
    old_value="[5.0]",
)
