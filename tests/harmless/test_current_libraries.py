import json
import sys
from pathlib import Path

import pytest
from support import run


@pytest.mark.matrix
@pytest.mark.parametrize("library", ["transformers", "timm", "lightning", "accelerate", "torch_geometric"])
def test_training_gives_the_same_bits_by_the_same_lines(library, tmp_path, report):
    def trained(shim):
        (tmp_path / shim).mkdir()
        script = Path(__file__).with_name("current_libraries.py")
        done = run(sys.executable, script, library, cwd=tmp_path / shim, COMPATSHIM=shim, PYTHONHASHSEED=0)
        return json.loads(done.stdout.splitlines()[-1])

    stock, shimmed = trained("0"), trained("1")
    report(f"{library} {stock['version']}: {len(stock['lines'])} lines ran")
    assert shimmed["bits"] == stock["bits"]
    assert len(stock["lines"]) > 1000 and sorted(set(stock["lines"]) ^ set(shimmed["lines"])) == []
