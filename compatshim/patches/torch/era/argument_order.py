from ..._argument_order import argument_order

PATCH = argument_order(
    "torch",
    __file__,
    example="optimizer = torch.optim.SGD([torch.ones(1, requires_grad=True)], 1.0)\n"
    "torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, 'min', 0.5, 3, False, 0.01).threshold",
    old_value="0.01",
)
