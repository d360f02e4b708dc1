"""A sample of the generated calls, on the real torch 1.4, on stock torch and under the era. `make replay` runs all."""

import re
import sys

import pytest
from support import ROOT, run, stack_python

from compatshim.era.compiler import behaviours

pytest.importorskip("torchvision", minversion="0.17")

REPLAY = ROOT / "tools" / "replay"
#: Behaviours that take no arguments worth generating, or whose old release the replay has no environment for.
WITHOUT_TEMPLATES = (
    r".*\.version|(torch_geometric|sklearn|skimage)\..*"
    r"|python\.era\.(async_as_a_name|evaluated_text|names_of_the_time|nested_partials|stop_iteration)"
    r"|torch\.era\.(torchscript_warning|fx_graphs|wide_ports)"
    r"|torch\.era\.(volatile|size_average_attribute|masks_of_another_shape|weight_dropout)"
)


def test_every_behaviour_has_generated_calls():
    headings = re.findall(r"^## (.*)", (REPLAY / "generated.txt").read_text(), re.MULTILINE)
    expected = [it.id for it in behaviours() if not re.fullmatch(WITHOUT_TEMPLATES, it.id)]
    assert sorted(" ".join(headings).split()) == sorted(expected)


def test_generated_calls_do_all_that_they_did_on_torch_1_4(tmp_path):
    old, stock, era = (tmp_path / name for name in ("old", "stock", "era"))
    run(stack_python("torch-1.4"), REPLAY / "outcomes.py", old, "generated", CALLS_PER_TEMPLATE=4)
    run(sys.executable, REPLAY / "outcomes.py", stock, old)
    run(sys.executable, REPLAY / "outcomes.py", era, old, COMPATSHIM=1, COMPATSHIM_ERA="torch-1.4")
    summary = run(sys.executable, REPLAY / "compare.py", "generated-1.4", old, stock, era, "--sample").stdout
    assert int(summary.split()[0]) > 400, summary
