from ..._argument_order import argument_order

PATCH = argument_order(
    "torch_geometric",
    __file__,
    example="from torch_geometric.nn import GCNConv\nGCNConv(1, 1, False, False, False).bias is None",
    old_value="True",
)
