from ..._argument_order import argument_order

PATCH = argument_order(
    "pandas",
    __file__,
    example="pd.Series([1]).apply(max, True, (5,)).tolist()",
    old_value="[5]",
)
