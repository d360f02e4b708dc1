"""Lines that name nothing missing, and still stop a run."""

import ast

import pytest

from compatshim.project.code import Codebase
from compatshim.source.hazards import CUDA, LIGHTNING_LOAD, LOAD, LOCAL_RANK, OBJECT, hazards_in
from compatshim.source.uses import resolve


def hazards_of(source):
    tree = ast.parse(source)
    return hazards_in(tree, resolve(tree))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import torch as th\nth.cuda.set_device(0)\nth.load(path)", [CUDA, LOAD]),
        ("from torch import load as read\nread(path)", [LOAD]),
        ("def store(self):\n    torch.save(self, path)", [OBJECT]),
        ("model.cuda()", [CUDA]),
        ("x.to(f'cuda:{rank}')", [CUDA]),
        ("parser.add_argument('--device', default='cuda')", [CUDA]),
        ("parser.add_argument('--use_cuda', type=int, default=1)", [CUDA]),
        ("parser.add_argument('-no_cuda', action='store_true')", [CUDA]),
        ("parser.add_argument('--no-cuda', default=True)", []),
        ("parser.add_argument('--local_rank')", []),
        ("torch.load(path, map_location='cuda')", [CUDA, LOAD]),
        ("torch.zeros(1, device='cuda')", [CUDA]),
        ("dist.init_process_group('nccl')", [CUDA]),
        ("torch.save({'model': model.state_dict(), 'args': args}, f)\ntorch.load(f)", [LOAD]),
        ("state = {'model': deepcopy(model).half()}\ntorch.save(state, path)", [OBJECT]),
        ("parser.add_argument('--cuda', action='store_true')", []),
        ("dist.init_process_group(backend='nccl')", [CUDA]),
        ("assert torch.cuda.is_available()", [CUDA]),
        ("pl.Trainer(gpus=1)", [CUDA]),
        ("Trainer(accelerator='gpu')", [CUDA]),
        ("Trainer(gpus=0), Trainer(gpus=args.gpus)", []),
        ("if torch.cuda.is_available():\n    model.cuda()", []),
        ("device = 'cuda' if use_gpu else 'cpu'", []),
        ("parser.add_argument('--local_rank', required=True)", [LOCAL_RANK]),
        ("parser.add_argument('--local_rank', '--local-rank', required=True)", []),
        ("Model.load_from_checkpoint(path)", [LIGHTNING_LOAD]),
        ("state = torch.load(path)", [LOAD]),
        ("state = torch.load(path, weights_only=False)", []),
        ("torch.save({'model': deepcopy(model).half()}, path)", [OBJECT]),
        ("data, slices = self.collate(graphs)\ntorch.save((data, slices), path)", [OBJECT]),
        ("torch.save({'model': model.state_dict()}, path)", []),
    ],
)
def test_unguarded_hazards(source, expected):
    assert [it.kind for it in hazards_of(source) if not it.guarded] == expected


def test_a_switch_counts_only_if_no_file_looks_for_a_gpu(tmp_path):
    (tmp_path / "main.py").write_text("parser.add_argument('--no_cuda', action='store_true')")
    assert [it.name for _, it in Codebase([str(tmp_path)], era="").hazards] == ["--no_cuda"]
    (tmp_path / "trainer.py").write_text("use = torch.cuda.is_available() and not args.no_cuda")
    assert Codebase([str(tmp_path)], era="").hazards == []


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("if args.use_gpu:\n    net.cuda()", [(CUDA, True)]),
        ("torch.device('cuda' if torch.cuda.is_available() else 'cpu')\ntorch.cuda.manual_seed(0)", []),
        ("parser.add_argument('--local_rank', '--local-rank')", []),
    ],
)
def test_what_is_guarded_and_what_is_no_hazard_at_all(source, expected):
    assert [(it.kind, it.guarded) for it in hazards_of(source)] == expected


def test_a_switch_does_not_count_in_the_file_that_looks_for_a_gpu(tmp_path):
    (tmp_path / "main.py").write_text(
        "parser.add_argument('--use_cuda', default=True)\nuse = torch.cuda.is_available()"
    )
    assert Codebase([str(tmp_path)], era="").hazards == []
