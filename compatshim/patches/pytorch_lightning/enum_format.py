from __future__ import annotations

from compatshim import Changes, Patch
from compatshim.engine import settings
from compatshim.kit import resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class UnderAnEra(Patch):
    def why_off(self) -> str | None:
        return None if settings.ERA else "needs an era: set COMPATSHIM_ERA"

    def trial_variables(self) -> dict[str, str]:
        return {"COMPATSHIM_ERA": "2021"}


def formats_as_its_name(enums: Any) -> bool:
    return f"{enums.AMPType.NATIVE}" != "native"


def apply(changes: Changes, enums: Any) -> None:
    changes.replace(enums.LightningEnum, "__format__", lambda member, spec: format(member.value, spec))


def reproduce() -> None:
    if resolve("pytorch_lightning").__version__.startswith(("1.2.", "1.3.", "1.4.", "1.5.", "1.6.", "1.7.")):
        member = resolve("pytorch_lightning.utilities.enums").AMPType.NATIVE
        assert f"{member}" == "native", f"the member is formatted as {member}"


PATCH = UnderAnEra(
    "pytorch_lightning.enum_format",
    target="pytorch_lightning.utilities.enums",
    fault="Since Python 3.11 an enum of strings is formatted as its name. Lightning builds attribute names from them.",
    fix="Under an era, Lightning's enums are formatted as their values.",
    remedy="Use Python 3.10, or a later Lightning.",
    link="https://docs.python.org/3/whatsnew/3.11.html#enum",
    symptoms=[r"has no attribute '\w+_(TrainerFn|RunningStage)\.\w+'|is formatted as AMPType"],
    releases=">=1.2,<1.8",
    probe=formats_as_its_name,
    apply=apply,
    reproducer=reproduce,
)
