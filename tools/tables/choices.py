"""What the recordings cannot tell: which private names code imports, and which look-alikes must not be mapped."""

from __future__ import annotations

import re

from .recordings import Address, is_public

#: Private modules that research code imports from.
PRIVATE_MODULES = re.compile(
    r"torch\.(_utils|_jit_internal|utils\.data\._utils\.\w+)|torchvision\.(models\._utils|models\.detection\._utils|ops\._utils)"
    r"|scipy\._lib(\.(_util|six))?|sklearn\.(utils|metrics|neighbors|cluster|ensemble|linear_model|model_selection)\._\w+"
    r"|skimage\._shared(\.utils)?|PIL\._util|timm\.models\._\w+"
)
#: Public only in their spelling: copies of other projects, and the inner workings.
INTERNAL_MODULES = re.compile(
    r"(numpy\.(distutils|f2py|array_api|matlib)|pandas\.io\.clipboard\.|skimage\.(viewer|external)\.|sklearn\.externals\.\w+\.|skimage\.external\.\w+\.|pandas\.core\.(internals|computation)"
    r"|matplotlib\.(backends\.(?!backend_(agg|pdf|svg)$)|testing|pylab)|torch\.(distributed\.(elastic|fsdp|pipeline)|fx\.|onnx\.symbolic_(opset|caffe2))"
    r"|transformers\.(utils\.dummy|.*convert_)).*"
)
#: What a keyword or positional row may wrap: what scripts call, and not what the library's own inner loops do.
WRAPPED = re.compile(
    r"scipy|librosa|networkx|skimage|h5py|torchvision|torchaudio|torch_geometric|PIL"
    r"|sklearn(?!\.(utils\.(?!class_weight|extmath)|utils:(?!compute_)|base|gaussian_process\.kernels))"
    r"|pandas(\.plotting:|:(?!\w+Index|Index|Categorical|HDFStore|read_hdf|.*(eval|query)))"
    r"|matplotlib(:use|\.pyplot:|\.axes:Axes\.(?!set$)|\.axis:Axis\.(grid|set_tick)|\.figure:Figure\.(?!set$)|\.widgets:\w+$)"
)
LOADED_ON_DEMAND = ("librosa", "skimage")
#: (old keyword, new keyword) -> what turns the one's value into the other's.
CONVERTERS = {("multichannel", "channel_axis"): "compatshim.patches.skimage._rebuilt:channel_axis"}
#: Constants that were worked out on the machine or from the release.
DESCRIBES_INSTALLATION = re.compile(r"(?i)version|machine|platform|^(py\d|is_|has_)|_(path|dir|cache|home)$|endian")
#: Names that a module only imported for its own use, but which code is known to take from there.
KNOWN = """
pytorch_lightning.utilities.distributed rank_zero_only rank_zero_info rank_zero_warn rank_zero_debug
scipy.stats.stats rankdata
sklearn.metrics.ranking _binary_clf_curve
timm.models.vision_transformer _init_vit_weights
transformers.file_utils add_start_docstrings add_end_docstrings
transformers.modeling_utils Conv1D apply_chunking_to_forward find_pruneable_heads_and_indices prune_linear_layer
transformers.modeling_utils prune_conv1d_layer prune_layer ALL_LAYERNORM_LAYERS no_init_weights
"""
#: The evidence passes, but the meaning differs, the successor downloads, or the library lists a class's setters.
REFUSED = """
matplotlib.axis Tick.set_label1
lightning.pytorch.loggers NeptuneLogger
pytorch_lightning.loggers NeptuneLogger
torch candidate obj
torch.return_types attr
torch_geometric.nn.glob.gmt GraphMultisetTransformer
networkx to_scipy_sparse_matrix
networkx.convert_matrix to_scipy_sparse_matrix
pandas Categorical.max(numeric_only) Categorical.min(numeric_only) read_feather(nthreads)
scipy.io.matlab.streams FileStream
scipy.misc ascent electrocardiogram face test
"""
#: These get no generated row at all. Most look like their successor only in a recording: a placeholder for a missing
#: dependency, an alias of `typing`, or a class with no body of its own. The rest exist, raise when they are looked
#: up, or cannot be supplied.
UNLISTED = re.compile(
    r"transformers\.(modeling_auto\.)?AutoModelWithLMHead"
    r"|transformers\.models\.\w+\.(Albert|T5|XLNet)Tokenizer|pandas\.core\.ops\.ArrayLike|torch\.ao\..*\.EdgeOrNode"
    r"|pytorch_lightning\.(trainer\.progress\.ProcessedTracker|logging(\..*)?)|scipy\.sparse\.data\.npfunc"
    r"|scipy\.stats\.stats\._broadcast_shapes|sklearn\.neural_network\.MLPRegressor"
    r"|sklearn\.(impute\.IterativeImputer|model_selection\.Halving\w+)(\(\w+\))?|pandas\.core\.describe\.describe_timestamp_as_categorical_1d"
    r"|torch\.distributed\.(group|GroupMember)\.WORLD|torchaudio\.models\.decoder\..*"
)


def is_imported_by_users(module: str) -> bool:
    return bool(is_public(module) or PRIVATE_MODULES.fullmatch(module)) and not INTERNAL_MODULES.fullmatch(module)


def addresses(table: str) -> set[Address]:
    """Each line is a module and its names."""
    return {Address(module, name) for module, *names in map(str.split, table.strip().splitlines()) for name in names}


is_known = addresses(KNOWN).__contains__
is_refused = addresses(REFUSED).__contains__


def is_base_only(address: Address) -> bool:
    """Users meet what these modules define through a class that is offered elsewhere, such as DataFrame."""
    return address.module.startswith(("pandas.core.", "numpy.core.")) and not address.module.endswith(
        (".groupby", ".rolling", ".strings")
    )
