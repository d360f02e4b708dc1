"""Runs calls on the packages of this interpreter, and writes down all that each did. Runs on Python 3.6.

python outcomes.py OUT.jsonl pool           try every call of pool.py, and keep those that work
python outcomes.py OUT.jsonl generated      the same for generated.txt
python outcomes.py OUT.jsonl CALLS.jsonl    run those calls again; under an era they are old code
"""

import contextlib
import importlib
import json
import math
import mmap
import os
import random
import resource
import signal
import struct
import sys
import warnings

import generated
import numpy as np
import pool
import torch
from arguments import Arguments

SECONDS_FOR_A_CALL = 20
MOST_VALUES = 300
#: The modules that a call can use, where they are installed.
MODULES = {
    **{"torch": "torch", "nn": "torch.nn", "F": "torch.nn.functional", "D": "torch.distributions", "math": "math"},
    **{"optim": "torch.optim", "data": "torch.utils.data", "transforms": "torchvision.transforms", "random": "random"},
    **{"np": "numpy", "pd": "pandas", "stats": "scipy.stats", "Image": "PIL.Image", "uses": "uses"},
}


def summary(value):
    """A value as JSON. An array of any library becomes a dict with its dtype, shape and first values."""
    if isinstance(value, torch.Tensor):
        dense = value.detach().to_dense() if value.is_sparse else value.detach()
        if getattr(dense, "is_complex", bool)():
            dense = torch.stack([dense.real, dense.imag], -1)
        values = dense.reshape(-1)[:MOST_VALUES].tolist()
        return {"dtype": str(value.dtype), "shape": list(value.shape), "values": values}
    if isinstance(value, (np.ndarray, np.generic)) or hasattr(value, "getpixel"):
        array = np.asarray(value)
        values = summary(array.reshape(-1)[:MOST_VALUES].tolist())
        return {"dtype": f"numpy.{array.dtype}", "shape": list(array.shape), "values": values}
    if isinstance(value, (tuple, list)):
        return [summary(item) for item in value[:MOST_VALUES]]
    return value if value is None or isinstance(value, (bool, int, float, str)) else "an object"


def tensors_in(value):
    if isinstance(value, (tuple, list)):
        return [tensor for item in value[:MOST_VALUES] for tensor in tensors_in(item)]
    return [value] if isinstance(value, torch.Tensor) and not value.is_sparse else []


def share_memory(first, second):
    return first.numel() > 0 and second.numel() > 0 and first.storage().data_ptr() == second.storage().data_ptr()


def evaluate(code, modules, arguments):
    names = {name: arguments.pooled(pool.TENSORS[name]()) for name in code.co_names if name in pool.TENSORS}
    names.update(modules, made=arguments.made)
    torch.default_generator.manual_seed(0), random.seed(0), np.random.seed(0)
    exec(code, names)
    return names["result"]


def effects(code, modules):
    """What the call returned, what it did to its arguments, and where it left the random generators."""
    given = Arguments(tracked=False)
    result = evaluate(code, modules, given)
    changed = [repr(tensor.tolist()) != before for tensor, before in zip(given.tensors, given.before)]
    return {
        "random": [torch.rand(1, dtype=torch.float32).item(), random.random(), np.random.rand()],
        "result": summary(result),
        "strides": [tensor.is_contiguous() for tensor in tensors_in(result)],
        "aliases": [[share_memory(tensor, it) for it in given.tensors] for tensor in tensors_in(result)],
        "writes": [summary(tensor) if is_changed else None for tensor, is_changed in zip(given.tensors, changed)],
    }


def gradients(code, modules):
    """The result where the arguments need gradients, and the gradients of a weighted sum of it."""
    given = Arguments(tracked=True)
    result = evaluate(code, modules, given)
    outputs = [tensor for tensor in tensors_in(result) if tensor.requires_grad and tensor.dtype.is_floating_point]
    if not (outputs and given.leaves):
        return {}
    weights = [[math.cos(place) + 1.5 for place in range(it.numel())] for it in outputs]
    torch.autograd.backward(outputs, [it.new_tensor(row).reshape(it.shape) for it, row in zip(outputs, weights)])
    found = [leaf.new_zeros(leaf.shape) if leaf.grad is None else leaf.grad for leaf in given.leaves]
    return {"tracked_result": summary(result), "gradients": summary(found)}


def error_line(error):
    return "{}: {}".format(type(error).__name__, str(error).strip().partition("\n")[0][:160])


def outcome(call, compile_call, modules):
    statements, _, last = call.rpartition("; ")
    try:
        code = compile_call(f"{statements}\nresult = {last}", "<call>", "exec")
        found = {"call": call, **effects(code, modules)}
    except Exception as error:
        return {"call": call, "raised": error_line(error)}
    try:
        return {**found, **gradients(code, modules)}
    except Exception as error:
        return {**found, "gradients_raised": error_line(error)}


def run_all(calls, path, compile_call, keep_errors):
    """Old releases crash on some calls, so a child does the work and the next child goes on after that call."""
    modules = {}
    for name, module in MODULES.items():
        with contextlib.suppress(ImportError):
            modules[name] = importlib.import_module(module)
    position = mmap.mmap(-1, 8)
    start = 0
    open(path, "w").close()
    while start < len(calls):
        if not os.fork():
            with open(path, "a", buffering=1) as file:
                for index in range(start, len(calls)):
                    struct.pack_into("q", position, 0, index)
                    signal.alarm(SECONDS_FOR_A_CALL)
                    found = outcome(calls[index], compile_call, modules)
                    if keep_errors or "raised" not in found:
                        print(json.dumps(found), file=file)
            os._exit(0)
        os.wait()
        start = struct.unpack_from("q", position)[0] + 1


def main(path, source):
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (6 << 30, 6 << 30))
    compile_call = compile
    if os.environ.get("COMPATSHIM_ERA"):
        from compatshim.era import compile_as_old as compile_call
    maker = {"pool": pool, "generated": generated}.get(source)
    if maker:
        calls = list(dict.fromkeys(maker.calls()))
    else:
        with open(source) as file:
            calls = [json.loads(line)["call"] for line in file]
    run_all(calls, path, compile_call, keep_errors=not maker)


if __name__ == "__main__":
    main(*sys.argv[1:])
