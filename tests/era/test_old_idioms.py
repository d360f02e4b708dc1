"""What no recording can show: torch 0.3, cuDNN's operators, and the shim's own warnings and objects."""

import json
import sys
from pathlib import Path

import pytest
from support import run

from compatshim.era import parse_era
from compatshim.era.compiler import behaviours

pytest.importorskip("torchvision", minversion="0.17")

EXPECTED = {
    "target_network": [True, True, False],
    "volatile_evaluation": [False, True, True, False],
    "summed_loss": [[1, 1, 1], 6],
    "hard_negatives": [[1, 4], [0, 2, 3, 0]],
    "weight_dropout": [True, False],
    "linked_view": [[7, 7], True, False],
    "late_stale_pass": [0, [["CompatShimWarning", True]]],
    "cudnn_gradients": [True, True, True],
    "refused_store": [True, True],
}


@pytest.fixture(scope="module")
def found():
    program = Path(__file__).with_name("programs") / "old_idioms.py"
    return json.loads(run(sys.executable, program, COMPATSHIM=1, COMPATSHIM_ERA="torch-0.3", OMP_NUM_THREADS=1).stdout)


@pytest.mark.parametrize("check", EXPECTED)
def test_the_idiom_works(found, check):
    assert found[check] == EXPECTED[check]


@pytest.mark.parametrize(
    ("era", "expected"),
    [
        ("2017", ["volatile", "size_average_attribute", "weight_dropout"]),
        ("torch-0.3.1", ["volatile", "size_average_attribute", "weight_dropout"]),
        ("torch-0.4.0", ["size_average_attribute", "weight_dropout"]),
        ("torch-0.4", ["weight_dropout"]),
        ("torch-1.0", []),
    ],
)
def test_an_era_before_torch_1_0_gets_the_idioms_of_its_release(era, expected):
    held = [it.id.rpartition(".")[2] for it in behaviours(parse_era(era))]
    assert [name for name in ("volatile", "size_average_attribute", "weight_dropout") if name in held] == expected
