"""What the commands know about networkx, beside its patches."""

from compatshim.engine.declaration import Unmended
from compatshim.patches.facts import Facts, Replacement

_UNMENDED = (
    Unmended(
        "networkx_results",
        fault="Since NetworkX 3, `adjacency_matrix` gives a sparse array, whose `todense` is a plain array. Since 3.6, "
        "`node_link_data` calls the edges 'edges'.",
        why="The call itself still succeeds, with another result that current code relies on.",
        remedy="Wrap the result in `scipy.sparse.csr_matrix`, and pass `edges='links'`.",
        symptoms=(r"'numpy\.ndarray' object has no attribute '(A|A1|getA|I)'|KeyError: 'links'",),
    ),
)

FACTS = Facts(
    "networkx",
    is_pure=True,
    replacement=Replacement("<2.6", "2.6.3", "it needs an old Python, and torch needs a later one"),
    unmended=_UNMENDED,
)
