from compatshim import Patch
from compatshim.kit import beside, resolve


def reproduce() -> None:
    loggers = resolve("pytorch_lightning.loggers")
    assert issubclass(loggers.CSVLogger, loggers.LightningLoggerBase)


PATCH = Patch(
    "pytorch_lightning.renamed",
    fault="Lightning renamed `LightningLoggerBase`, and made the functions of `utilities.cloud_io` private.",
    fix="Leads each to its successor.",
    remedy="Use `loggers.Logger`, `torch.load` and `torch.save`.",
    link="https://lightning.ai/docs/pytorch/stable/upgrade/migration_guide.html",
    releases=">=1.9",
    rows=beside(__file__),
    reproducer=reproduce,
)
