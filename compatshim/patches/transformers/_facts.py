"""What the commands know about transformers, beside its patches."""

from compatshim.engine.actions import SetUp
from compatshim.engine.declaration import Unmended
from compatshim.patches.facts import Facts

_UNMENDED = (
    Unmended(
        "transformers_4",
        fault="The code is written for transformers 4 or earlier, whose classes and arguments have since changed.",
        why="Their behaviour changed along with their names.",
        remedy="Let setup install the release of the project's time:",
        action=SetUp(),
        symptoms=(
            r"'AutoModelWithLMHead' from 'transformers|transformers' has no attribute 'AutoModelWithLMHead'",
            r"Train\w+\.__init__\(\) got an unexpected keyword argument '(evaluation_strategy|tokenizer)'",
            r"Tokenizer\w* (object )?has no attribute '?((batch_)?encode_plus|max_len\b|prepare_seq2seq_batch)",
            r"argument 'input' \(position 1\) must be Tensor, not str|has no attribute 'all_tied_weights_keys'",
        ),
    ),
)

FACTS = Facts(
    "transformers",
    is_pure=True,
    unmended=_UNMENDED,
)
