import torch
from running import judged_by


@judged_by("torch-1.12")
def old_paths():
    from pytorch_lightning.loggers import CSVLogger, LightningLoggerBase
    from pytorch_lightning.utilities.cloud_io import atomic_save, load
    from pytorch_lightning.utilities.distributed import rank_zero_only
    from pytorch_lightning.utilities.seed import seed_everything

    atomic_save({"weight": torch.ones(2)}, "a.ckpt")
    return (
        load("a.ckpt"),
        issubclass(type("Mine", (LightningLoggerBase,), {}), CSVLogger.__base__),
        rank_zero_only(len)("ab"),
        seed_everything(3),
    )
