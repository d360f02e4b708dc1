"""A program that names CUDA in every way. It runs each `check_*`, and prints the failures as JSON."""

import copy
import importlib.util
import io
import json
import pickle
import re
import traceback

import library
import numpy
import torch
from torch import distributed, nn

import compatshim

CPU = torch.zeros(1).device
RELEASE = tuple(map(int, torch.__version__.split(".")[:2]))


def raises(kind, text, call):
    try:
        call()
    except kind as error:
        assert text in str(error), error
    else:
        raise AssertionError(f"no {kind.__name__}")


def check_moving():
    x = torch.ones(2)
    for moved in (
        x.cuda(),
        x.cuda(1, non_blocking=True),
        x.cuda(device=x.get_device()),
        x.to("cuda"),
        x.to(0),
        x.to(numpy.int64(1)),
        x.to(device="cuda:3", non_blocking=True),
        x.to(f"cuda:{x.get_device()}"),
        x.pin_memory().to(torch.device("cuda", 0)),
    ):
        assert moved.device == CPU and moved.tolist() == [1, 1]
    assert x.to("cuda", torch.float64).dtype == torch.float64
    for move in lambda it: it.cuda(), lambda it: it.to(0), lambda it: it.to("cuda", torch.float32):
        assert move(nn.LSTM(2, 2))(torch.ones(1, 1, 2).cuda())[0].device == CPU
    assert nn.utils.rnn.pack_sequence([x]).cuda().data.device == CPU
    leaf = torch.ones(1, requires_grad=True)
    (leaf.cuda() * 3).backward()
    assert leaf.grad.item() == 3


def check_making():
    x = torch.ones(2)
    for made in (
        torch.tensor([1.0], device=0),
        torch.as_tensor([1], device="cuda"),
        torch.randn_like(x, device="cuda"),
        torch.normal(0.0, 1.0, [2], device="cuda"),
        torch.empty(2, pin_memory=True),
        torch.fft.fftfreq(2, device="cuda"),
        x.new_zeros(2, device="cuda"),
        torch.sparse_coo_tensor([[0]], [1.0], device="cuda"),
    ):
        assert made.device == CPU


def check_every_operator_that_takes_a_device_is_listed():
    from compatshim.device import placement

    schemas = [str(schema) for schema in torch._C._jit_get_all_schemas()]
    names = {re.match(r"aten::(\w+)", it)[1] for it in schemas if it.startswith("aten::") and "Device? device" in it}
    public = {name for name in names if name[0] != "_" and (name in vars(torch) or hasattr(torch.Tensor, name))}
    elsewhere = "Generator", "to", "pin_memory", "is_pinned", "empty_meta"
    missing = public - {*placement.FUNCTIONS, *placement.METHODS, *elsewhere}
    assert not missing, missing


def check_mistakes_still_raise():
    raises(RuntimeError, "cuda0", lambda: torch.zeros(1, device="cuda0"))
    raises(RuntimeError, "gpu", lambda: torch.device("gpu"))
    raises(TypeError, "", lambda: torch.ones(1).to([0]))


def check_devices_are_ordinary():
    device = torch.device("cuda:0")
    assert device == CPU == torch.device(0) and type(device) is type(CPU)
    assert isinstance(device, torch.device) and not isinstance("cuda", torch.device)
    assert pickle.loads(pickle.dumps(device)) == copy.deepcopy(device) == CPU
    assert torch.device("xla").type == "xla"
    model = nn.DataParallel(nn.Linear(2, 1).cuda(), [0, 1])
    torch.save({"device": device, "model": model, "x": torch.cuda.FloatTensor([[1, 2]])}, "checkpoint.pt")


def check_tensor_types():
    x = torch.cuda.LongTensor([1, 2])
    assert (x.dtype, x.device, torch.cuda.FloatTensor(2, 3).shape) == (torch.int64, CPU, (2, 3))
    assert isinstance(x, torch.cuda.LongTensor) and not isinstance(x, torch.cuda.FloatTensor)
    assert x.type(torch.cuda.DoubleTensor).dtype == x.type("torch.cuda.DoubleTensor").dtype == torch.float64
    assert nn.Linear(1, 1).type(torch.cuda.DoubleTensor).weight.dtype == torch.float64
    assert torch.cuda.sparse.FloatTensor(torch.tensor([[1]]), torch.ones(1), [2]).to_dense().tolist() == [0, 1]
    for name in torch.cuda.DoubleTensor, "torch.cuda.DoubleTensor":
        torch.set_default_tensor_type(name)
        assert (torch.ones(1).dtype, torch.ones(1).device) == (torch.float64, CPU)
        torch.set_default_tensor_type("torch.cuda.FloatTensor")


def check_default_device():
    if RELEASE >= (2, 1):
        with torch.device("cuda"):
            assert nn.Linear(1, 1).weight.device == CPU
        with torch.device("meta"):
            assert torch.ones(1).is_meta and torch.ones(1, device="cuda").device == CPU
        torch.set_default_device("cuda")
        assert torch.ones(1).device == CPU
        torch.set_default_device(None)


def check_generators():
    generator = torch.Generator(device="cuda").manual_seed(1)
    assert isinstance(generator, torch.Generator)
    assert torch.equal(torch.rand(2, generator=generator, device="cuda"), torch.rand(2, generator=torch.manual_seed(1)))
    states = torch.cuda.get_rng_state_all()
    want = torch.rand(2, device="cuda")
    torch.cuda.set_rng_state_all(states)
    torch.cuda.set_rng_state(torch.zeros(16, dtype=torch.uint8))  # As a real GPU saves it.
    with torch.random.fork_rng(devices=[0]):
        torch.rand(2)
    assert torch.equal(torch.rand(2, device="cuda"), want)


def check_a_seed_for_cuda_leaves_the_hosts_stream_alone():
    torch.manual_seed(0)
    want = torch.rand(1), torch.rand(1)
    torch.manual_seed(0)
    draws = []
    for value in want:
        torch.cuda.manual_seed_all(0)
        draws.append(torch.rand(1, device="cuda"))
        assert torch.rand(1) == value
    assert draws[0] == draws[1] != want[0]


def check_activation_checkpoints_draw_the_same_noise_again():
    from torch.utils.checkpoint import checkpoint

    torch.cuda.manual_seed(3)
    x = torch.ones(4, device="cuda", requires_grad=True)
    options = {"use_reentrant": True} if torch.__version__ >= "2" else {}
    noise = checkpoint(lambda x: x * torch.rand(4, device="cuda"), x, **options)
    noise.sum().backward()
    assert torch.equal(x.grad, noise)


def check_a_move_copies():
    gpu, host = torch.device("cuda"), torch.device("cpu")
    to_the_gpu = [
        lambda x: x.cuda(),
        lambda x: x.to(gpu),
        lambda x: x.to(device="cuda:0", dtype=x.dtype),
        lambda x: x.type(torch.cuda.FloatTensor),
        lambda x: torch.as_tensor(x.numpy(), device=gpu),
        lambda x: torch.cuda.FloatTensor(x.numpy()),
    ]
    for move in to_the_gpu:
        data = torch.ones(2)
        batch = move(data[:2]).add_(1)
        assert data.tolist() == [1, 1] and batch.cuda() is batch and batch.to(gpu) is batch
    for move in lambda x: x.cpu(), lambda x: x.to("cpu"), lambda x: x.to(host):
        for live in torch.ones(2, device=gpu), torch.ones(2, device=gpu) * 1:
            snapshot = move(live)
            live += 1
            assert snapshot.tolist() == [1, 1] and snapshot.cpu() is snapshot


def check_a_snapshot_of_a_model_stays_and_its_parameters_still_learn():
    model = nn.Linear(1, 1, bias=False)
    nn.init.ones_(model.weight)
    leaf = torch.ones(1, requires_grad=True).cuda()
    optimizer = torch.optim.SGD([model.weight, leaf], 1.0)
    best = model.to("cuda").to("cpu").state_dict()
    model.cuda()(leaf).sum().backward()
    optimizer.step()
    assert (best["weight"].item(), model.weight.item(), leaf.item()) == (1, 0, 0)


def check_loading():
    old_format, new_format, archive = io.BytesIO(), io.BytesIO(), io.BytesIO()
    torch.save(torch.ones(2), old_format, _use_new_zipfile_serialization=False)
    torch.save(torch.ones(2), new_format)
    from_a_gpu = old_format.getvalue().replace(b"X\x03\x00\x00\x00cpu", b"X\x06\x00\x00\x00cuda:1")
    assert b"cuda:1" in from_a_gpu
    for file in from_a_gpu, new_format.getvalue():
        for location in None, "cuda", torch.device("cuda"), {"cpu": "cuda:0"}, lambda storage, _: storage.cuda(0):
            assert torch.load(io.BytesIO(file), map_location=location, weights_only=False).tolist() == [1, 1]
    torch.jit.save(torch.jit.trace(nn.Identity(), torch.ones(1)), archive)
    assert torch.jit.load(io.BytesIO(archive.getvalue()), map_location="cuda")(torch.ones(1)).item() == 1


def check_pinned_loader():
    loader = torch.utils.data.DataLoader(range(4), 4, True, pin_memory=True, generator=torch.Generator("cuda"))
    assert sorted(next(iter(loader)).cuda().tolist()) == [0, 1, 2, 3]


def check_streams_and_events():
    start, end, stream = torch.cuda.Event(enable_timing=True), torch.cuda.Event(True), torch.cuda.Stream()
    raises(RuntimeError, "recorded", lambda: start.elapsed_time(end))
    start.record()
    with torch.cuda.stream(stream), torch.cuda.device(0), torch.cuda.device(torch.device("cuda")):
        x = torch.ones(2).cuda()
    torch.cuda.current_stream().wait_stream(stream)
    x.record_stream(torch.cuda.current_stream())
    end.record()
    end.synchronize()
    torch.cuda.synchronize(torch.device("cuda"))
    assert start.elapsed_time(end) > 0 and isinstance(stream, torch.cuda.Stream)


def check_management():
    torch.cuda.set_device("cuda:1")
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    torch.cuda.nvtx.range_push("step")
    torch.backends.cudnn.benchmark = True
    assert torch.cuda.max_memory_allocated(torch.device("cuda")) == torch.cuda.memory_reserved(0) == 0
    assert torch.cuda.memory_stats()["allocated_bytes.all.peak"] == 0
    assert torch.cuda.get_device_properties(0).total_memory > 0 and "cpu" in torch.cuda.get_device_name(0)
    assert torch.ones(1, device=torch.cuda.current_device()).device == CPU


def check_only_the_project_is_told_of_a_gpu():
    assert (torch.cuda.is_available(), torch.cuda.device_count()) == (True, 1)
    assert library.sees() == [False, 0, "no name", False], library.sees()
    assert library.one_hot(torch.tensor([1])).tolist() == [[0, 1]]


def check_half_precision():
    def is_on():
        return [it.state for it in compatshim.status() if it.id == "torch.half_on_cpu"] == ["applied"]

    assert not is_on()
    globals()["conv3d"] = torch.conv3d  # As `from torch import conv3d` leaves it; there must be no warning about that.
    model = nn.Sequential(nn.Conv3d(1, 2, 1), nn.AvgPool3d(2), nn.Flatten(), nn.Linear(2, 2)).cuda().half()
    assert is_on() and model(torch.ones(1, 1, 2, 2, 2, device="cuda", dtype=torch.half)).dtype == torch.float16


def check_mixed_precision():
    torch.manual_seed(0)
    layers = [nn.Conv1d(2, 4, 1), nn.BatchNorm1d(4), nn.GELU(), nn.AvgPool1d(2), nn.LayerNorm(2), nn.Linear(2, 3)]
    model, head = nn.Sequential(*layers).cuda(), nn.LSTM(3, 2).cuda()
    optimizer = torch.optim.Adam([*model.parameters(), *head.parameters()], 0.05)
    scaler, x, losses = torch.cuda.amp.GradScaler(init_scale=64.0), torch.randn(8, 2, 4, device="cuda"), []
    for _ in range(30):
        optimizer.zero_grad()
        with torch.cuda.amp.autocast():
            hidden = model(x)
            loss = nn.functional.cross_entropy(head(hidden)[0][:, 0], torch.ones(8).long().cuda())
        scaler.scale(loss).backward()
        scaler.unscale_(optimizer)
        scaler.step(optimizer)
        scaler.update()
        losses.append(loss.item())
    assert losses[-1] < losses[0] / 2, losses
    if RELEASE >= (2, 4):
        is_fast = torch.ops.mkldnn._is_mkldnn_fp16_supported()
        assert (hidden.dtype, scaler.get_scale()) == ((torch.float16, 64) if is_fast else (torch.float32, 1))
        assert torch.amp.GradScaler("cuda").is_enabled() == is_fast
        with torch.autocast("cuda", torch.bfloat16):
            assert torch.is_autocast_enabled() and layers[0](x).dtype == torch.bfloat16
        with torch.autocast("cuda"), torch.cuda.amp.autocast(enabled=False):
            assert layers[0](x).dtype == torch.float32


def check_data_parallel():
    layer, x, parallel = nn.Linear(2, 1), torch.randn(4, 2), nn.parallel
    model = nn.DataParallel(layer, device_ids=[0, 1], output_device=1).cuda()
    assert list(model.state_dict()) == ["module.weight", "module.bias"]
    replicas, parts = parallel.replicate(layer, [0, 1]), parallel.scatter(x, [0, 1])
    by_hand = parallel.gather(parallel.parallel_apply(replicas, parts), 0)
    for out in model(x), model(input=x), copy.deepcopy(model)(x), parallel.data_parallel(layer, x, range(2)), by_hand:
        assert torch.allclose(out, layer(x)) and out.requires_grad


def check_distributed():
    assert distributed.is_nccl_available()
    distributed.init_process_group("nccl", store=distributed.HashStore(), rank=0, world_size=1)
    layers = nn.SyncBatchNorm.convert_sync_batchnorm(nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1d(2))).cuda()
    model = nn.parallel.DistributedDataParallel(layers, device_ids=[0], output_device=0)
    model(torch.randn(4, 2).cuda()).sum().backward()
    distributed.barrier(device_ids=[0])
    assert layers[1].bias.grad.tolist() == [4, 4]
    assert distributed.get_backend(distributed.new_group(backend="nccl")) == "gloo"
    distributed.destroy_process_group()


def check_custom_extensions():
    if not importlib.util.find_spec("setuptools"):  # Old torch's module needs it.
        return
    from torch.utils import cpp_extension

    raises(RuntimeError, "'fused' is a custom CUDA", cpp_extension.load("fused", ["op.cpp", "op_kernel.cu"]).forward)
    raises(RuntimeError, "cannot run on cpu", cpp_extension.load_inline("op", "", cuda_sources="x").forward)
    raises(RuntimeError, "cannot run on cpu", lambda: cpp_extension.CUDAExtension("op", []))


def on_device(x: torch.Tensor, device: torch.device) -> torch.Tensor:
    return x.to(device) + torch.ones(1, device=torch.device("cpu"))


def check_compilers():
    assert torch.jit.script(on_device)(torch.ones(1), torch.device("cuda")).item() == 2
    if RELEASE >= (2, 4):

        def step(x, device):
            return on_device(x.cuda().to("cuda"), device) + torch.ones(1, device="cuda").to(torch.device("cuda"))

        assert torch.compile(on_device, backend="eager", fullgraph=True)(torch.ones(1), CPU).item() == 2
        assert torch.compile(step, backend="aot_eager")(torch.ones(1), torch.device("cuda")).item() == 3


failures = {}
for name, check in list(globals().items()):
    if name.startswith("check_"):
        try:
            check()
        except Exception:
            failures[name] = traceback.format_exc()
print(json.dumps(failures))
