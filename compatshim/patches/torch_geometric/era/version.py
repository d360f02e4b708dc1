from compatshim.era.told_version import version_behaviour

PATCH = version_behaviour("torch_geometric", "torch-geometric")
