"""Runs torch's own samples for everything that a default patch touches, and prints each outcome as a JSON line."""

import copy
import hashlib
import json
import random
import re
import warnings

import numpy
import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.testing._internal.common_modules import module_db
from torch.utils._pytree import tree_flatten

TOUCHED = (
    r"(batch|layer|group|instance)_norm|stft|^masked_|rsub|^fft\.|^(solve|symeig|eig|lstsq|qr|cholesky|matrix_rank)$"
    r"|conv1d|cross_entropy|kl_div|ranking_loss|triplet_margin_loss|gelu|index_put|^clamp|^(lin|log)space$"
    r"|^(all|any|argsort|ceil|equal|floor|mean|meshgrid|round|squeeze|std|sum|trunc|var|where)$"
)
DTYPES = torch.float32, torch.float64, torch.bfloat16, torch.float16, torch.complex64, torch.int64, torch.bool


def bits(value):
    if not isinstance(value, torch.Tensor):
        return repr(value) if isinstance(value, (int, float, type(None))) else type(value).__name__
    dense = value.detach().resolve_conj().contiguous()
    exact = dense.float() if dense.dtype == torch.bfloat16 else dense
    return f"{value.dtype} {value.shape} {value.stride()} {hashlib.sha1(exact.numpy().tobytes()).hexdigest()}"


def outcome(call, state):
    torch.manual_seed(0)
    found = {}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            outputs = tree_flatten(call())[0]
            found["outputs"] = list(map(bits, outputs))
            leaves = [it for it in state() if isinstance(it, torch.Tensor) and it.requires_grad]
            outputs = [it for it in outputs if isinstance(it, torch.Tensor) and it.requires_grad]
            if leaves and outputs:
                upstream = [torch.randn(it.shape).to(it.dtype) for it in outputs]
                found["gradients"] = list(map(bits, torch.autograd.grad(outputs, leaves, upstream, allow_unused=True)))
        except Exception as error:
            found["error"] = type(error).__name__
    found["warnings"] = [(it.category.__name__, str(it.message), it.filename, it.lineno) for it in caught]
    found["state"] = [*map(bits, state()), bits(torch.get_rng_state())]
    return found


def listed(samples):
    """Some sample makers cannot make some dtypes; what they made until then is used."""
    torch.manual_seed(0)
    numpy.random.seed(0)
    random.seed(0)
    made = []
    try:
        made.extend(samples())
    except Exception:
        return made
    return made


def run_operator(label, op, sample):
    operands = tree_flatten((sample.input, list(sample.args), sample.kwargs))[0]
    # The table holds the function object; users look it up by name.
    function = vars(torch).get(op.name, op.op) if op.op == vars(torch).get(op.name) else op.op
    variants = {"function": function, "method": getattr(torch.Tensor, op.name, None)}
    for variant, call in variants.items():
        if call is not None:
            found = outcome(lambda call=call: call(sample.input, *sample.args, **sample.kwargs), lambda: operands)
            print(json.dumps([f"{label} {variant}", found]))


def run_module(label, info, sample, dtype, training):
    built, given = sample.constructor_input, sample.forward_input
    held = []

    def call():
        module = info.module_cls(*built.args, **built.kwargs).to(dtype).train(training)
        if not isinstance(module, torch.nn.modules.lazy.LazyModuleMixin):
            module = copy.deepcopy(module)  # Goes through __setstate__.
        output = module(*given.args, **given.kwargs)
        held.extend([*module.parameters(), *module.buffers(), len(vars(module))])
        return output

    print(json.dumps([label, outcome(call, lambda: held + tree_flatten(list(given.args))[0])]))


def main():
    for op in (op for op in op_db if re.search(TOUCHED, op.name)):
        for dtype in DTYPES:
            grad = dtype.is_floating_point or dtype.is_complex
            for index, sample in enumerate(listed(lambda: op.sample_inputs("cpu", dtype, requires_grad=grad))):  # noqa: B023
                run_operator(f"{op.name} {op.variant_test_name} {dtype} {index}", op, sample)
        for index, mistake in enumerate(listed(lambda: op.error_inputs("cpu"))):  # noqa: B023
            run_operator(f"{op.name} {op.variant_test_name} mistake {index}", op, mistake.sample_input)
    for info in module_db:
        for dtype in DTYPES[:4] if "Norm" in info.name else DTYPES[:1]:
            for training in True, False:
                options = {"device": "cpu", "dtype": dtype, "requires_grad": True, "training": training}
                for index, sample in enumerate(listed(lambda: info.module_inputs_func(info, **options))):  # noqa: B023
                    if sample.forward_input is not None:
                        run_module(f"{info.name} {dtype} {training} {index}", info, sample, dtype, training)


if __name__ == "__main__":
    main()
