"""What the commands know about torchaudio, beside its patches."""

from compatshim.engine.actions import MatchTorch
from compatshim.engine.declaration import Unmended
from compatshim.patches.facts import Facts

_UNMENDED = (
    Unmended(
        "torchaudio_mismatch",
        fault="The installed torchaudio was built for another release of torch.",
        why="Each torchaudio holds machine code for the torch of its own version number.",
        remedy="Install the torchaudio that goes with this torch, from the same index as torch.",
        action=MatchTorch("torchaudio"),
        symptoms=(
            r"torchaudio[\w.]*\.so: undefined symbol|Could not load this library: \S*torchaudio",
            r"PyTorch and TorchAudio were compiled with different CUDA",
        ),
    ),
)

FACTS = Facts(
    "torchaudio",
    needs="soundfile",
    unmended=_UNMENDED,
)
