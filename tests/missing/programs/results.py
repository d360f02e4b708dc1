"""Collects a program's results as JSON, to compare a stand-in with the real package."""

import contextlib
import json
import sys

RESULTS = {}


def plain(value):
    if hasattr(value, "coo"):
        return [value.sizes(), *plain(value.coo())]
    if hasattr(value, "tolist"):
        return [str(value.dtype), list(value.shape), plain(value.flatten().tolist())]
    if isinstance(value, dict):
        return [[key, plain(value[key])] for key in sorted(value)]
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.6g}")
    return value if value is None or isinstance(value, (int, str)) else repr(value)


def note(name, compute):
    assert name not in RESULTS, name
    try:
        with contextlib.redirect_stdout(sys.stderr):
            RESULTS[name] = plain(compute())
    except Exception as error:
        print(f"{name}: {error!r}", file=sys.stderr)
        RESULTS[name] = f"raises {type(error).__name__}"


def finish():
    lines = [f"{json.dumps(name)}:{json.dumps(value, separators=(',', ':'))}" for name, value in RESULTS.items()]
    print("{\n" + ",\n".join(lines) + "\n}")
