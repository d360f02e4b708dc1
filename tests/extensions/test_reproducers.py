"""The patches that only an era switches on pass their own reproducers under it, and fail them without the shim."""

import json
import sys

import pytest
from support import needs, python

from compatshim.engine import lifecycle
from compatshim.era.under_an_era import EraPatch

needs("torch", "Cython")
#: tests/missing runs the other one, with that package installed.
IDS = [it.id for it in lifecycle.patches() if isinstance(it, EraPatch) and it.id != "xformers.without_attention"]
PROGRAM = f"""
    import json
    from compatshim.engine.catalogue import own_module

    failed = []
    for id in {IDS}:
        try:
            own_module(id).PATCH.reproducer()
        except Exception:
            failed.append(id)
    print(json.dumps(failed))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="two of them build or listen")
@pytest.mark.parametrize("shim", ["1", "0"])
def test_the_reproducers(shim, tmp_path):
    done = python(PROGRAM, cwd=tmp_path, COMPATSHIM=shim, COMPATSHIM_ERA=EraPatch.TRIAL_ERA)
    assert json.loads(done.stdout.splitlines()[-1]) == ([] if shim == "1" else IDS)
