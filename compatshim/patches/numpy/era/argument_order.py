from ..._argument_order import argument_order

PATCH = argument_order(
    "numpy",
    __file__,
    example="np.histogram([0, 1], 1, None, None, None, True)[0].tolist()",
    old_value="[1.0]",
)
