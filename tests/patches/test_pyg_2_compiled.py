"""PyG 2 up to 2.2.0 needs the same compiled extensions as 1.7.2, so it borrows that stack's."""

import sys
from pathlib import Path

import pytest
from support import needs, overlay, run

needs("torch_scatter", "torch_sparse")


@pytest.mark.parametrize("version", ["2.0.3", "2.2.0"])
def test_the_graph_tests_pass(version):
    tests, path = Path(__file__).with_name("test_pyg.py"), overlay(f"torch_geometric=={version}")
    assert " passed" in run(sys.executable, "-m", "pytest", "-q", "--tb=short", tests, PYTHONPATH=path).stdout
