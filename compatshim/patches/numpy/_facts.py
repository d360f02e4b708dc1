"""What the commands know about numpy, beside its patches."""

from compatshim.engine.declaration import Unmended
from compatshim.patches.facts import Facts

_UNMENDED = (
    Unmended(
        "numpy_pickled_arrays",
        fault="Since NumPy 1.16.3, `np.load` refuses a file that holds Python objects.",
        why="Loading them runs whatever the file says.",
        remedy="If you trust the file, pass `allow_pickle=True`.",
        symptoms=(r"Object arrays cannot be loaded when allow_pickle=False|Cannot load file containing pickled data",),
    ),
    Unmended(
        "numpy_dtype_names",
        fault="NumPy no longer knows the dtype 'a', nor capitalized names such as 'Float32'.",
        why="The name is read in compiled code.",
        remedy="Write 'S4' for 'a4', and the other names in lower case.",
        symptoms=(
            r"data type ['\"]([<>|=]?a\d*|(Float|Int|UInt|Complex)\d+|Bool|bool8|int0|str0)['\"] not understood",
        ),
    ),
)

FACTS = Facts(
    "numpy",
    unmended=_UNMENDED,
)
