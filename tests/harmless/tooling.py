"""Puts a healthy model that calls every wrapped operator through one tool, and prints what came of it."""

import io
import json
import pathlib
import pickle
import sys

import torch
import torch.fx
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.norms = nn.Sequential(nn.BatchNorm1d(4), nn.GroupNorm(2, 4), nn.InstanceNorm1d(4), nn.LayerNorm(8))

    def forward(self, x):
        y = torch.layer_norm(1 - self.norms(x), [8])
        y = torch.masked_fill(y.masked_fill(x > 1, 0.0), x < -1, 1.0).masked_fill_(x == 0, 2.0)
        norm = self.norms[0]
        return torch.batch_norm(y, None, None, norm.running_mean, norm.running_var, False, 0.1, 1e-5, False)


class WithMore(Model):
    """Adds what only the newer compilers can follow."""

    def forward(self, x):
        with torch.autocast("cpu", enabled=not torch.is_autocast_enabled()):
            y = (super().forward(x) @ x.transpose(1, 2)).float()
        spectrum = torch.stft(x[0], 4, window=torch.ones(4), return_complex=True)
        y = y + torch.Tensor.masked_fill(x, x > 0, 1).__rsub__(1).sum()
        return y.sum() + torch.istft(spectrum, 4, window=torch.ones(4)).sum() + torch.fft.rfft(x).abs().sum()


def scripted_autocast(x):
    with torch.autocast("cpu", dtype=torch.bfloat16):
        return torch.mm(x, x)


def saved(save, thing):
    file = io.BytesIO()
    save(thing, file)
    pathlib.Path(f"{sys.argv[2]}.{TOOL}").write_bytes(file.getvalue())


def script():
    module = torch.jit._script.script(model)
    saved(torch.jit._serialization.save, module)
    extra = torch.jit._script.script(scripted_autocast).code if hasattr(torch, "amp") else ""
    return module.code + extra, module(x)


def trace():
    module = torch.jit._trace.trace(model, x)
    graph = module.inlined_graph  # Its nodes do not keep it alive.
    # The operators, not the text: the tracer names its variables after the innermost frame's.
    return [node.kind() for node in graph.nodes()], module(x)


def fx():
    module = torch.fx.symbolic_trace(model)
    return module.code, pickle.loads(pickle.dumps(module))(x)


def whole_model():
    saved(torch.save, model)
    return "", model(x)


def compiled(module, backend):
    from torch._dynamo.utils import counters

    run = torch.compile(module, fullgraph=True, backend=backend)
    outputs = [run(x) for _ in range(3)]
    return repr([dict(counters[name]) for name in ("frames", "graph_break", "stats")]), outputs[-1]


def inductor():
    return compiled(model, "inductor")


def dynamo():
    return compiled(WithMore().eval(), "aot_eager")


def graph_breaks():
    """After a break, eager code runs under dynamo's frame hook, which must not compile frames of ours."""
    from torch._dynamo.utils import counters

    @torch.compile(backend="eager")
    def broken(x):
        for _ in range(2):  # A break inside a loop makes the whole frame eager.
            print(end="")
            with torch.autocast("cpu", enabled=False):
                x = model(x).masked_fill(x > 0, 1.0)
            x = x.masked_fill_(x > 2, 0.0)
            x = 1 - torch.batch_norm(x, None, None, None, None, True, 0.1, 1e-5, False)
        return x

    outputs = [broken(x) for _ in range(2)]
    return repr([dict(counters[name]) for name in ("frames", "stats")]), outputs[-1]


def export():
    program = torch.export.export(model, (x,))
    saved(torch.export.save, program)
    return program.graph_module.code, program.module()(x)


def onnx():
    file = io.BytesIO()
    if not hasattr(torch, "export"):
        torch.onnx.export(model, x, file, opset_version=11)
        return file.getvalue().hex(), x
    program = torch.onnx.export(model, (x,), verbose=False)
    return repr([node.op_type for node in program.model_proto.graph.node]), x


if __name__ == "__main__":
    TOOL = sys.argv[1]
    torch.manual_seed(0)
    model, x = Model().eval(), torch.randn(2, 4, 8)
    text, output = globals()[TOOL]()
    print(json.dumps([text, output.tolist()]))
