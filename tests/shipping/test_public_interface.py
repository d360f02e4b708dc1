"""What has been released. A later release may add to these tables; it may not change or remove an entry."""

import inspect
import itertools

import pytest
from support import ROOT

import compatshim

SIGNATURES = {
    "status": "",
    "enable": "*globs",
    "disable": "*globs",
    "disabled": "*globs",
    "Patch": "id, *, fault, fix, apply, reproducer, target='', releases='', probe=None, opt_in=False, early=False, "
    "remedy='', link='', symptoms=(), calls=()",
    "Call": "name, *, keyword='', without='', positional=0",
    "PatchStatus": "id, state, reason",
    "Changes.wrap": "self, owner, name, *, when, fix, also_on=()",
    "Changes.supply": "self, owner, name, value",
    "Changes.supply_lazily": "self, module, name, get",
    "Changes.supply_module": "self, name, contents, *, package=False",
    "Changes.replace": "self, owner, name, value",
    "Changes.before_import": "self, name, action",
    "Changes.after_import": "self, name, action",
    "Changes.on_undo": "self, step",
    "Changes.note_use": "self",
}
ON_BY_DEFAULT = """
    PIL.constants mxnet.initializer_dtype mxnet.numpy_names numpy.aliases torch.adam_betas
    torch.amp_namespace torch.autocast_exit torch.autocast_positional torch.autocast_queries
    torch.autocast_unknown_device torch.batch_norm torch.byte_masks torch.dropped_keywords torch.jit_names
    torch.load_keywords torch.load_trusted torch.mixed_norms torch.moved_names torch.old_pickles
    torch.one_minus_mask torch.optimizer_without_init torch.orthogonal_16bit torch.pytree_register_node
    torch.removed_fft torch.removed_linalg torch.removed_methods torch.sampler_data_source torch.scheduler_new_base
    torch.scheduler_old_base torch.scheduler_verbose torch.six torch.stft_real_layout torch.trunc_normal_16bit
    torch_geometric.old_pickles torch_geometric.to_dtype torchvision.dropped_keywords torchvision.model_urls
    torchvision.moved_names torchvision.old_pickles triton.llvm_clash
    python.collections_abc python.dataclass_defaults python.find_module python.getargspec
"""
OPT_IN = """
    torch.batch_norm_fast torch.half_on_cpu torch_geometric.lightning_precision
"""


@pytest.mark.parametrize("name", SIGNATURES)
def test_signatures_only_grow(name):
    owner, _, method = name.partition(".")
    thing = getattr(getattr(compatshim, owner), method) if method else getattr(compatshim, owner)
    parameters = [it.replace(annotation=it.empty) for it in inspect.signature(thing).parameters.values()]
    released = list(inspect.signature(eval(f"lambda {SIGNATURES[name]}: None")).parameters.values())
    for was, now in itertools.zip_longest(released, parameters):
        if was is None:
            assert now.default is not now.empty, f"the new parameter {now.name} needs a default"
        else:  # One that was required may gain a default.
            assert (now.name, now.kind) == (was.name, was.kind) and was.default in (was.empty, now.default)


def test_exceptions_keep_their_bases():
    assert issubclass(compatshim.CompatShimWarning, UserWarning) and issubclass(compatshim.PatchError, RuntimeError)
    assert issubclass(compatshim.Unavailable, Exception)


def test_every_released_patch_id_is_pinned_with_its_default():
    from compatshim.engine import catalogue

    pinned = {**dict.fromkeys(ON_BY_DEFAULT.split(), False), **dict.fromkeys(OPT_IN.split(), True)}
    assert {patch.id: patch.opt_in for patch in catalogue.own_patches() if patch.id in pinned} == pinned


def test_the_changelog_has_this_version():
    assert f"## {compatshim.__version__}" in (ROOT / "CHANGELOG.md").read_text()
