"""What the commands know about h5py, beside its patches."""

from compatshim.engine.declaration import Unmended
from compatshim.patches.facts import Facts

_UNMENDED = (
    Unmended(
        "h5py_3",
        fault="Since h5py 3, `File` opens for reading unless told otherwise, and the strings of attributes are text.",
        why="With the old default, a mistyped path would silently create a file.",
        remedy="Pass the mode 'a' to write, and drop `.decode()`.",
        symptoms=(
            r"no write intent on file|h5py\.File\([^,()]*(\([^()]*\))?\)(?s:.*)Unable to (synchronously )?open file",
            r"(?s)(attrs|model_config).{0,200}'str' object has no attribute 'decode'",
        ),
    ),
)

FACTS = Facts(
    "h5py",
    unmended=_UNMENDED,
)
