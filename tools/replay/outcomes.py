"""Runs calls on the torch of this interpreter, and writes down what each gave. Runs on Python 3.7.

python outcomes.py OUT.jsonl                try the whole pool, and keep the calls that work
python outcomes.py OUT.jsonl CALLS.jsonl    run those calls again; under an era they are old code
"""

import json
import mmap
import os
import resource
import signal
import struct
import sys
import warnings

import pool
import torch

SECONDS_FOR_A_CALL = 5
MOST_VALUES = 200


def summary(value):
    if isinstance(value, torch.Tensor):
        dense = value.detach().to_dense() if value.is_sparse else value.detach()
        if getattr(dense, "is_complex", bool)():
            numbers = torch.stack([dense.real, dense.imag], -1).reshape(-1)
        else:
            numbers = dense.reshape(-1)
        return {
            "dtype": str(value.dtype),
            "shape": list(value.shape),
            "contiguous": dense.is_contiguous(),
            "values": numbers[:MOST_VALUES].tolist(),
        }
    if isinstance(value, (tuple, list)):
        return [summary(item) for item in value[:MOST_VALUES]]
    if value is None or isinstance(value, (bool, int, float)):
        return value
    return "an object"


def outcome(call, compile_call):
    code = compile_call(call)
    names = {name: pool.TENSORS[name]() for name in code.co_names if name in pool.TENSORS}
    torch.default_generator.manual_seed(0)
    try:
        return {"call": call, "gave": summary(eval(code, {"torch": torch, **names}))}
    except Exception as error:
        message = str(error).strip().partition("\n")[0][:160]
        return {"call": call, "raised": f"{type(error).__name__}: {message}"}


def run_all(calls, path, compile_call, keep_errors):
    """Old releases crash on some calls, so a child does the work and the next child goes on after that call."""
    position = mmap.mmap(-1, 8)
    start = 0
    open(path, "w").close()
    while start < len(calls):
        if not os.fork():
            with open(path, "a", buffering=1) as file:
                for index in range(start, len(calls)):
                    struct.pack_into("q", position, 0, index)
                    signal.alarm(SECONDS_FOR_A_CALL)
                    found = outcome(calls[index], compile_call)
                    if keep_errors or "gave" in found:
                        print(json.dumps(found), file=file)
            os._exit(0)
        os.wait()
        start = struct.unpack_from("q", position)[0] + 1


def compiler():
    if not os.environ.get("COMPATSHIM_ERA"):
        return lambda call: compile(call, "<call>", "eval")
    from compatshim.era import compile_as_old

    return lambda call: compile_as_old(call, "<call>", "eval")


def main(path, recording=None):
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (6 << 30, 6 << 30))
    if recording:
        with open(recording) as file:
            calls = [json.loads(line)["call"] for line in file]
    else:
        calls = list(dict.fromkeys(pool.calls()))
    run_all(calls, path, compiler(), keep_errors=bool(recording))


if __name__ == "__main__":
    main(*sys.argv[1:])
