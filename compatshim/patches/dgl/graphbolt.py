from __future__ import annotations

import os
import sys
from typing import Any, NoReturn

from compatshim import Changes, Patch

NAME = "dgl.graphbolt"


def placeholder(torch_version: str) -> Any:
    def refuse(name: str) -> NoReturn:
        raise AttributeError(f"{NAME}.{name} needs a library that this DGL does not have for torch {torch_version}")

    module = type(sys)(NAME)
    # dgl.distributed tests its graphs against this class.
    vars(module).update(FusedCSCSamplingGraph=type("FusedCSCSamplingGraph", (), {}), __getattr__=refuse)
    return module


def apply(changes: Changes, _: None) -> None:
    def keep_out(_: object) -> bool:
        folder = os.path.join(sys.modules["dgl"].__path__[0], "graphbolt")
        if "torch" not in sys.modules or NAME in sys.modules or not os.path.isdir(folder):
            return False
        # The libraries are named for the release that is installed, whatever an era tells old code.
        version = sys.modules["torch.version"].__version__.partition("+")[0]
        libraries = [os.path.splitext(name)[0] for name in os.listdir(folder) if "graphbolt_pytorch_" in name]
        if not libraries or any(name.endswith(f"_{version}") for name in libraries):
            return False
        sys.modules[NAME] = placeholder(version)
        changes.on_undo(lambda: sys.modules.pop(NAME, None))
        return True

    changes.before_import("dgl.distributed", keep_out)


def reproduce() -> None:
    import dgl

    assert dgl.graph(([0, 0], [1, 1])).in_degrees().tolist() == [0, 2]


PATCH = Patch(
    "dgl.graphbolt",
    fault="DGL 2 imports GraphBolt, which needs an old torchdata and has a library for only a few releases of torch.",
    fix="Where that library is absent, DGL imports without GraphBolt, which only its newer loaders use.",
    remedy="Use DGL 1.1, or a torch for which `dgl/graphbolt/` has a library.",
    link="https://www.dgl.ai/pages/start.html",
    symptoms=[r"Cannot find DGL C\+\+ graphbolt library", r"(?s)dgl.graphbolt.*No module named 'torchdata"],
    releases=">=2",
    early=True,
    apply=apply,
    reproducer=reproduce,
)
