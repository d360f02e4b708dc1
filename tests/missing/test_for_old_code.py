"""The stand-ins that an era brings, against recordings of the real packages, and who is given them."""

import sys
import textwrap
from importlib.util import find_spec

import pytest
from support import needs, overlay, run

needs("torch")
PACKAGES = "apex", "flash_attn", "tensorflow", "xformers"
pytestmark = pytest.mark.skipif(any(map(find_spec, PACKAGES)), reason="a real one is here")


@pytest.fixture
def old(tmp_path):
    def run_old(source, era="2020", check=True, **variables):
        (tmp_path / "project").mkdir(exist_ok=True)
        script = tmp_path / "project" / "train.py"
        script.write_text(textwrap.dedent(source))
        return run(
            sys.executable, script, cwd=script.parent, check=check, COMPATSHIM=1, COMPATSHIM_ERA=era, **variables
        )

    return run_old


@pytest.mark.parametrize(
    ("release", "era"), [("1.2.0", "2019-05"), pytest.param("1.4.0", "2020-01", marks=pytest.mark.matrix)]
)
def test_torch_scatter_of_the_era(differences, release, era):
    assert differences("scatter_1", f"scatter-{release}", COMPATSHIM_ERA=era) == {}


def test_tensorflow_writes_the_same_events_and_parses_the_same_settings(differences):
    needs("tensorboard")
    assert differences("tensorflow_1", COMPATSHIM_ERA="2019") == {}


def test_apex_scales_skips_and_steps_as_the_real_one(differences):
    assert differences("mixed_precision", COMPATSHIM_ERA="2021-05") == {}


def test_only_old_code_without_a_fallback_gets_one_before_and_after_its_import(old, tmp_path):
    (tmp_path / "library.py").write_text("def load(name):\n    return __import__(name)\n")
    program = f"""
        import importlib, importlib.util, pickle, sys
        import library

        def probes(name):
            found = [importlib.util.find_spec(name) is not None]
            try:
                importlib.import_module(name)
                found.append(True)
            except ImportError:
                found.append(False)
            return found

        def guarded():
            try:
                from apex.normalization import FusedLayerNorm
            except ImportError:
                FusedLayerNorm = None
            return FusedLayerNorm

        for name in {PACKAGES}:
            assert probes(name) == [False, False] and guarded() is None, name
            try:
                library.load(name)
            except ModuleNotFoundError:
                pass
            else:
                raise AssertionError(f"a library was given {{name}}")
            __import__(name)
            assert probes(name) == [False, False] and guarded() is None, name

        from apex.normalization import FusedLayerNorm
        saved = pickle.dumps(FusedLayerNorm(2))
        assert b"apex.normalization.fused_layer_norm" in saved and b"compatshim" not in saved
        assert type(pickle.loads(saved)) is FusedLayerNorm
    """
    old(program, PYTHONPATH=tmp_path)


def test_without_an_era_there_is_none(old):
    assert old("import apex", era="", check=False).stderr.endswith("No module named 'apex'\n")


@pytest.mark.parametrize(
    "line", ["import tensorflow as tf; tf.Session()", "from tensorflow import keras", "import tensorflow.python.ops"]
)
def test_what_a_stand_in_lacks_names_the_real_package(old, line):
    assert "pip install tensorflow" in old(line, check=False).stderr.splitlines()[-1]


def test_tensorboard_keeps_its_own_way_beside_the_stand_in_and_an_open_writer_loses_nothing(old):
    needs("tensorboard")
    old("""
        import tensorflow as tf
        from torch.utils.tensorboard import SummaryWriter

        with SummaryWriter("logs") as writer:
            writer.add_scalar("loss", 1.0, 1)
        tf.summary.FileWriter("logs").add_summary(tf.Summary(value=[tf.Summary.Value(tag="loss", simple_value=2)]), 2)
    """)
    old("""
        from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

        events = EventAccumulator("logs").Reload().Scalars("loss")
        assert sorted((it.step, it.value) for it in events) == [(1, 1), (2, 2)]
    """)


@pytest.mark.matrix
@pytest.mark.skipif(sys.version_info < (3, 12), reason="runs on the newest stack")
def test_an_installed_xformers_gets_its_attention_back(old):
    program = """
        import torch, xformers.ops
        from xformers.ops.fmha.attn_bias import BlockDiagonalMask

        assert xformers.__file__ and not hasattr(xformers.ops, "memory_efficient_attention")
        v = torch.tensor([[[2.0], [4.0], [9.0]]])
        mask = BlockDiagonalMask.from_seqlens([2, 1])
        assert xformers.ops.memory_efficient_attention(v * 0, v, v, mask).flatten().tolist() == [3, 3, 9]
    """
    old(program, era="2023", PYTHONPATH=overlay("xformers==0.0.36"))


def test_torchtext_legacy_is_the_last_pure_python_release(old):
    program = """
        from torchtext.legacy import data, datasets
        from torchtext.legacy.data.field import Field
        import torchtext.data

        assert Field is data.Field is torchtext.data.Field and datasets.IMDB
        text = Field()
        fields = [("text", text)]
        examples = data.Dataset([data.Example.fromlist([it], fields) for it in ("a b", "b")], fields)
        text.build_vocab(examples)
        (batch,) = data.BucketIterator(examples, 2, shuffle=False)
        assert [[text.vocab.itos[it] for it in row] for row in batch.text.t()] == [["a", "b"], ["b", "<pad>"]]
    """
    old(program, era="2021", PYTHONPATH=overlay("torchtext==0.6.0", "six==1.17.0", "sentencepiece==0.2.1"))
