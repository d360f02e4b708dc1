import json
import sys
from pathlib import Path

import pytest
import torch
from support import needs, python, release, run

SCRIPT = Path(__file__).with_name("tooling.py")
LOADERS = {
    "script": "torch.jit._serialization.load(file)",
    "whole_model": "torch.load(file, **({'weights_only': False} if hasattr(torch, 'compile') else {}))",
    "export": "torch.export.load(file).module()",
}
TOOLS = ["script", "trace", "fx", "whole_model", "onnx"]
if release(torch) >= (2, 3):
    TOOLS += ["graph_breaks", *(pytest.param(it, marks=pytest.mark.matrix) for it in ("dynamo", "export", "inductor"))]


@pytest.mark.parametrize("tool", TOOLS)
def test_the_tool_gives_the_same_code_counts_and_bits(tool, tmp_path):
    if tool == "onnx" and release(torch) >= (2, 0):
        needs("onnx", "onnxscript")

    def result(shim):
        done = run(sys.executable, SCRIPT, tool, shim, cwd=tmp_path, COMPATSHIM=shim, TORCHINDUCTOR_CACHE_DIR=tmp_path)
        return json.loads(done.stdout.splitlines()[-1])

    stock = result(0)
    assert result(1) == stock
    if tool in LOADERS:
        without_the_package = f"""
            import sys, torch
            sys.modules["compatshim"] = None
            sys.path.append({str(SCRIPT.parent)!r})
            from tooling import Model
            torch.manual_seed(0)
            with open("1.{tool}", "rb") as file:
                print({LOADERS[tool]}(torch.randn(2, 4, 8)).tolist())
        """
        assert json.loads(python(without_the_package, cwd=tmp_path).stdout) == stock[1]
