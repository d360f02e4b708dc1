import collections
import json
import re
import sys
from pathlib import Path

import pytest
from support import run

#: The samples that may go from an error to a result.
MENDED = r"(?i)(batch|layer|group|instance)_?norm.*float16|^i?stft|^__rsub__.*bool|^solve"
MENDED += r"|^masked_scatter  mistake 1 "  # A uint8 mask.
MENDED += r"|^(ceil|floor|round|trunc)  torch.int64"


def outcomes(shim):
    script = Path(__file__).with_name("torch_samples.py")
    done = run(sys.executable, script, timeout=1500, COMPATSHIM=shim, OMP_NUM_THREADS=1, PYTHONHASHSEED=0)
    return dict(json.loads(line) for line in done.stdout.splitlines() if line.startswith('["'))


@pytest.mark.matrix
def test_torchs_own_samples_give_the_same_bits_gradients_errors_and_warnings(report):
    stock, shimmed = outcomes(0), outcomes(1)
    assert stock.keys() == shimmed.keys() and len(stock) > 2000
    changed = [label for label in stock if stock[label] != shimmed[label]]
    mended = [
        label
        for label in changed
        if "error" in stock[label] and "error" not in shimmed[label] and re.search(MENDED, label)
    ]
    report(f"{len(stock)} samples, mended: {dict(collections.Counter(label.split()[0] for label in mended))}")
    assert {label: (stock[label], shimmed[label]) for label in sorted(set(changed) - set(mended))} == {}
