"""The changed calls of the libraries around torch that no default patch mends."""

from __future__ import annotations

from .fault import LeftAlone

_HOT = "Every program passes through this call, and current code relies on its error."
_NO_ERROR = "The call itself still succeeds, with another result that current code relies on."
_PRIVATE = "It was never public, and has no exact successor."
_SETUP = "compatshim setup ."

FAULTS = (
    LeftAlone(
        "pandas_sets",
        fault="Since pandas 1.5 and 2, a set is refused as an indexer, and as the index or columns of a table.",
        why=_HOT,
        remedy="Pass `list(labels)`, or `sorted(labels)` for an order that repeats.",
        symptoms=(r"Passing a (set|dict) as an indexer is not supported|(columns|index) cannot be a set",),
    ),
    LeftAlone(
        "pandas_positions",
        fault="Since pandas 3, `series[0]` is always a label. It was a position where the labels were not numbers.",
        why=_HOT,
        remedy="If a position is meant, write `series.iloc[0]`, or install pandas 2:",
        command="pip install 'pandas<3'",
        symptoms=(
            r"(?s)\A(?!.*indexes.range\.py)"
            r".*pandas.core.series\.py.{0,400} in _get_value\n.*KeyError: (np\.int64\()?-?\d+\)?\s*$",
        ),
    ),
    LeftAlone(
        "pandas_assignments",
        fault="Since pandas 3, an assignment does not widen a column's dtype, and `.values` cannot be written to.",
        why="pandas counts the references to a table during an assignment, so a wrapper would silence its warnings.",
        remedy="Convert the column first with `astype`, copy `.values`, or install pandas 2:",
        command="pip install 'pandas<3'",
        symptoms=(
            r"TypeError: Invalid value '.*' for dtype '",
            r"(?s)\.(values|to_numpy)\b.*assignment destination is read-only",
        ),
    ),
    LeftAlone(
        "pandas_1",
        fault="The code uses a form that pandas 2 removed: `level=` in a reduction, `series[:, None]`, dates in mixed "
        "formats, a newline as separator, `astype('timedelta64[D]')` or `astype('category', categories=)`.",
        why="Each had several meanings, depending on the data and the release.",
        remedy="Write `groupby(level=0).sum()`, `series.to_numpy()[:, None]`, `format='mixed'`, `.dt.days` or "
        "`astype(CategoricalDtype(...))`, or install pandas 1:",
        command="pip install 'pandas<2'",
        symptoms=(
            r"\b(sum|mean|max|min|std|var|count|median|any|all)\(\) got an unexpected keyword argument 'level'",
            r"Multi-dimensional indexing \(e\.g\. `obj\[:, None\]`\)|passing `format='mixed'`",
            r"Specified '?\\n'? as separator or delimiter|Cannot convert from timedelta64\[\w+\] to timedelta64\[",
            r"astype\(\) got an unexpected keyword argument '(categories|ordered)'",
        ),
    ),
    LeftAlone(
        "pandas_0",
        fault="The code uses a form that pandas removed in 1.0 or before, such as `convert_objects`, `from_csv`, "
        "`reindex_axis`, `sort` or `del index.name`.",
        why="The releases that have them no longer install, so a rebuild could not be compared with them.",
        remedy="Use `pd.to_numeric`, `pd.read_csv`, `reindex`, `sort_values` or `index.name = None`.",
        symptoms=(
            r"'(DataFrame|Series)' (object )?has no attribute "
            r"'(convert_objects|from_csv|reindex_axis|sort|sortlevel|order|irow|icol|reshape|select)'",
            r"property 'name' of '\w*Index' object has no deleter",
        ),
    ),
    LeftAlone(
        "numpy_pickled_arrays",
        fault="Since NumPy 1.16.3, `np.load` refuses a file that holds Python objects.",
        why="Loading them runs whatever the file says.",
        remedy="If you trust the file, pass `allow_pickle=True`.",
        symptoms=(r"Object arrays cannot be loaded when allow_pickle=False|Cannot load file containing pickled data",),
    ),
    LeftAlone(
        "numpy_dtype_names",
        fault="NumPy no longer knows the dtype 'a', nor capitalized names such as 'Float32'.",
        why="The name is read in compiled code.",
        remedy="Write 'S4' for 'a4', and the other names in lower case.",
        symptoms=(
            r"data type ['\"]([<>|=]?a\d*|(Float|Int|UInt|Complex)\d+|Bool|bool8|int0|str0)['\"] not understood",
        ),
    ),
    LeftAlone(
        "scipy_results",
        fault="Since SciPy 1.11, `stats.mode` drops the axis that it reduces and takes only numbers. Since 1.6, the "
        "`message` of an optimizer's result is text.",
        why=_NO_ERROR,
        remedy="Pass `keepdims=True`, count text with `np.unique`, and drop `.decode()`. If the error is inside "
        "scikit-learn, install 0.24 or later.",
        symptoms=(
            r"(?s)\bmode\b.{0,200}IndexError: invalid index to scalar variable",
            r"Support for input that cannot be coerced to a numeric array was deprecated in SciPy",
            r"(?s)message\.decode.{0,200}'str' object has no attribute 'decode'",
        ),
    ),
    LeftAlone(
        "sklearn_stricter",
        fault="scikit-learn no longer takes a class in `check_estimator`, a perplexity above the number of samples, or "
        "a removed parameter such as `penalty` in a search.",
        why="An estimator has nowhere to keep a parameter that it has lost.",
        remedy="Pass an instance, lower the perplexity, search over `l1_ratio`, or let setup pick an earlier release:",
        command=_SETUP,
        symptoms=(
            r"Passing a class was deprecated in version 0\.23|perplexity (\(.*\) )?must be less than n_samples",
            r"Invalid parameter '(\w+__)?(penalty|multi_class|base_estimator\w*|normalize|n_iter)' for estimator",
        ),
    ),
    LeftAlone(
        "sklearn_boston",
        fault="scikit-learn 1.2 removed the Boston housing data.",
        why="compatshim ships no data, and downloads none.",
        remedy="Install the last release that has it:",
        command="pip install 'scikit-learn<1.2'",
        symptoms=(r"`load_boston` has been removed from scikit-learn",),
    ),
    LeftAlone(
        "sklearn_pickles",
        fault="The model was saved by another release of scikit-learn.",
        why="Its trees and attributes have changed their layout.",
        remedy="Install the release that the warning before the error names, or fit the model again.",
        symptoms=(
            r"node array from the pickle has an incompatible dtype",
            r"object has no attribute '(monotonic_cst|_?n_features_in_?|_n_threads)'",
            r"Can't get attribute '\w+' on <module 'sklearn\.",
        ),
    ),
    LeftAlone(
        "matplotlib_internals",
        fault="matplotlib has changed how axes keep their colour cycle, their lists of artists and a contour's levels.",
        why=_PRIVATE,
        remedy="Use `ax._get_lines.get_next_color()`, `artist.remove()` and the contour set's own `get_paths()`, or "
        "install an earlier release:",
        command="pip install 'matplotlib<3.8'",
        symptoms=(
            r"'_process_plot_var_args' object has no attribute '(color_cycle|prop_cycler)'",
            r"ContourSet' object has no attribute 'collections'|'Axes3D' object has no attribute 'dist'",
            r"property '(lines|collections|patches|texts|images|artists)' of 'Axes\w*' object has no setter",
        ),
    ),
    LeftAlone(
        "matplotlib_values",
        fault="matplotlib refuses a value that it once took or ignored, such as a removed rcParam or colour map, a "
        "list as LaTeX preamble, a negative error bar, or a norm together with `vmin`.",
        why="What it drew for such a value differed by release, and was often not what was meant.",
        remedy="Drop the setting, or use a value that the error lists. Join a preamble into one string.",
        symptoms=(
            r"is not a valid (rc parameter|value for rcParam)|Key text\.latex\.preamble: Could not convert",
            r"'(spectral|Vega\w+|box-forced)' is not a valid value|is not a valid value for origin",
            r"Passing (a Normalize instance simultaneously with|parameters norm and) vmin/vmax",
            r"'[xy]err' must not contain negative values|labels=(True|False) must be a sequence",
        ),
    ),
    LeftAlone(
        "networkx_results",
        fault="Since NetworkX 3, `adjacency_matrix` gives a sparse array, whose `todense` is a plain array. Since 3.6, "
        "`node_link_data` calls the edges 'edges'.",
        why=_NO_ERROR,
        remedy="Wrap the result in `scipy.sparse.csr_matrix`, and pass `edges='links'`.",
        symptoms=(r"'numpy\.ndarray' object has no attribute '(A|A1|getA|I)'|KeyError: 'links'",),
    ),
    LeftAlone(
        "h5py_3",
        fault="Since h5py 3, `File` opens for reading unless told otherwise, and the strings of attributes are text.",
        why="With the old default, a mistyped path would silently create a file.",
        remedy="Pass the mode 'a' to write, and drop `.decode()`.",
        symptoms=(
            r"no write intent on file|h5py\.File\([^,()]*(\([^()]*\))?\)(?s:.*)Unable to (synchronously )?open file",
            r"(?s)(attrs|model_config).{0,200}'str' object has no attribute 'decode'",
        ),
    ),
    LeftAlone(
        "yaml_objects",
        fault="The YAML file builds Python objects, which PyYAML's default loader has refused since 5.4.",
        why="Building them runs whatever the file says.",
        remedy="If you trust the file, pass `Loader=yaml.UnsafeLoader`.",
        symptoms=(r"could not determine a constructor for the tag 'tag:yaml\.org,2002:python/",),
    ),
    LeftAlone(
        "torchvision_arguments",
        fault="torchvision's `ColorJitter.get_params` now returns the factors instead of a transform, and `rotate` "
        "and `affine` refuse an angle that is a NumPy number or a tensor.",
        why=_NO_ERROR,
        remedy="Apply the factors with `adjust_brightness` and its like, and pass `float(angle)`.",
        symptoms=(
            r"(?s)(ColorJitter|get_params|color_aug).{0,400}'tuple' object is not callable",
            r"Argument angle should be int or float",
        ),
    ),
    LeftAlone(
        "transformers_4",
        fault="The code is written for transformers 4 or earlier, whose classes and arguments have since changed.",
        why="Their behaviour changed along with their names.",
        remedy="Let setup install the release of the project's time:",
        command=_SETUP,
        symptoms=(
            r"'AutoModelWithLMHead' from 'transformers|transformers' has no attribute 'AutoModelWithLMHead'",
            r"Train\w+\.__init__\(\) got an unexpected keyword argument '(evaluation_strategy|tokenizer)'",
            r"Tokenizer\w* (object )?has no attribute '?((batch_)?encode_plus|max_len\b|prepare_seq2seq_batch)",
            r"argument 'input' \(position 1\) must be Tensor, not str|has no attribute 'all_tied_weights_keys'",
        ),
    ),
)
