"""A mend gives the value that the other release gave, or raises. What that release refused is still refused."""

import inspect
import json
import pickle
import sys

import pytest
from reference import generated, signatures
from support import run, stack_python

from compatshim.engine import catalogue, lifecycle

HANDWRITTEN_TABLES = "torch.moved_names", "torch.six", "torchvision.moved_names", "numpy.aliases"
#: Most of these calls are mistakes in today's code.
FOR_OLD_CODE = ("refused_calls",)
#: Calls that an old release refused and a later one took, or that the name's other releases took.
TAKEN_BY_ANOTHER_RELEASE = ("lambda x, *rest: x.masked_fill_", "lambda x, index, value", "torch.matrix_rank")
#: Aliases of functions that NumPy itself has changed for such input: `all` of a dict or a string, and promotion.
CHANGED_IN_NUMPY = tuple(f"np.{name}[{odd}" for name in ("alltrue", "sometrue") for odd in ("'{", '"'))
CHANGED_IN_NUMPY += ("np.trapz[('MaskedArray float32'",)
#: Their signatures differ from those recorded here, for a reason.
DIFFER_WITH_REASON = {
    "Kernel": "a record that only torch builds",
    "OptState": "an enum, whose signature is Python's",
    "_get_global_rank": "torch still serves it",
    "build_table": "it has the parameters of torch 1.9, the last release with it",
    "_LRScheduler": "torch.scheduler_verbose mends it",
    "resnet_fpn_backbone": "torchvision's decorator takes `pretrained`",
}


def same(got, want):
    if isinstance(want, (list, tuple)):
        return isinstance(got, (list, tuple)) and len(got) == len(want) and all(map(same, got, want))
    return got == pytest.approx(want, rel=2e-3, abs=2e-3, nan_ok=True) if isinstance(want, float) else got == want


@pytest.mark.parametrize(
    ("stack", "group"),
    [
        pytest.param("torch-1.1", "lapack_names", marks=pytest.mark.matrix),
        ("torch-1.4", "refused_calls"),
        ("torch-1.4", "numpy_names"),
        ("torch-1.7", "fourier"),
        ("torch-1.8", "solve"),
        ("torch-1.12", "decompositions"),
        ("torch-1.12", "short_time_fourier"),
        ("torch-1.12", "masks_and_labels"),
        ("torch-2.13", "factorizations"),
        ("torch-2.13", "newer_calls"),
    ],
)
def test_generated_calls(stack, group, tmp_path):
    run(stack_python(stack), generated.__file__, group, tmp_path / "recorded", COMPATSHIM=0)
    if group in FOR_OLD_CODE:
        run(sys.executable, generated.__file__, group, tmp_path / "replayed", COMPATSHIM_ERA=stack)
    replayed = pickle.loads((tmp_path / "replayed").read_bytes()) if group in FOR_OLD_CODE else generated.record(group)
    pairs = list(zip(pickle.loads((tmp_path / "recorded").read_bytes()), replayed))
    pairs = [pair for pair in pairs if not pair[0][0].startswith(CHANGED_IN_NUMPY)]
    taken = [(call, want, got) for (call, want), (_, got) in pairs if want is not None]
    assert [(call, want, got) for call, want, got in taken if got is not None and not same(got, want)] == []
    assert sum(got is not None for _, _, got in taken) >= 0.9 * len(taken) > len(pairs) / 4
    wrongly_taken = [call for (call, want), (_, got) in pairs if want is None and got is not None]
    assert [call for call in wrongly_taken if not call.startswith(TAKEN_BY_ANOTHER_RELEASE)] == []


@pytest.mark.parametrize("stack", ["torch-1.4", "torch-1.7", "torch-1.12"])
def test_an_alias_takes_the_arguments_that_the_original_took(stack):
    rows = [row for patch in lifecycle.patches() if patch.id in HANDWRITTEN_TABLES for row in catalogue.rows_of(patch)]
    addresses = [f"{row.module}:{row.subject}" for row in rows if row.kind == "name"]
    addresses = [it for it in addresses if it.partition(":")[2] not in DIFFER_WITH_REASON]
    old = json.loads(run(stack_python(stack), signatures.__file__, *addresses, COMPATSHIM=0).stdout)
    refused = []
    for address, parameters in old.items():
        if parameters and signatures.parameters(address):
            named = [name for name, kind, _ in parameters if kind == inspect.Parameter.POSITIONAL_OR_KEYWORD]
            now = [name for name, *_ in signatures.parameters(address)]
            takes_any = any(kind == inspect.Parameter.VAR_KEYWORD for _, kind, _ in signatures.parameters(address))
            if now[: len(named)] != named and not takes_any:
                refused.append((address, named, now))
    assert any(old.values()) and refused == []
