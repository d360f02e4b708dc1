"""What the commands know about pytorch-lightning, beside its patches."""

from compatshim.engine.actions import Install
from compatshim.engine.declaration import Unmended
from compatshim.patches.facts import Facts

_UNMENDED = (
    Unmended(
        "lightning_1",
        fault="The code is written for Lightning 1.x, whose hooks and Trainer arguments have since changed.",
        why="They decide what a training loop does, so only the release of the project's time has their meaning.",
        remedy="Let `compatshim setup .` install the release of the project's time, or try the last of 1.x:",
        action=Install("pytorch-lightning<2"),
        symptoms=(
            r"Support for `\w+_epoch_end` has been removed|hook was removed in v[12]\.|removed in v2\.0\.0",
            r"'Trainer' (object )?has no attribute '(add_argparse_args|from_argparse_args|parse_argparser)'",
            r"__init__\(\) got an unexpected keyword argument '(gpus|tpu_cores|distributed_backend|checkpoint_callback"
            r"|resume_from_checkpoint|progress_bar_refresh_rate|weights_summary|auto_lr_find|early_stop_callback)'",
            r"`optimizer_idx` argument|Training with multiple optimizers is only supported with manual",
            r"on_\w+_batch_(start|end)\(\) missing 1 required positional argument: 'dataloader_idx'",
            r"training_step\(\) missing 1 required positional argument: 'optimizer_idx'",
        ),
    ),
)

FACTS = Facts(
    "pytorch-lightning",
    is_pure=True,
    unmended=_UNMENDED,
)
