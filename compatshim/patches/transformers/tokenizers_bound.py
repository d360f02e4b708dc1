from __future__ import annotations

from compatshim import Changes, Patch
from compatshim.engine import settings
from compatshim.kit import resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class ForOldCode(Patch):
    def why_off(self) -> str | None:
        return None if settings.ERA else "needs an era, and transformers among the old code"

    def trial_variables(self) -> dict[str, str]:
        return {"COMPATSHIM_ERA": "2021", "COMPATSHIM_OLD": "transformers"}


def is_only_too_new(text: str) -> bool:
    """A later tokenizers also brings a later huggingface_hub."""
    from importlib.metadata import version

    from packaging.requirements import Requirement
    from packaging.version import Version

    wanted = Requirement(text)
    if wanted.name not in ("tokenizers", "huggingface-hub"):
        return False
    installed = Version(version(wanted.name))
    return installed not in wanted.specifier and all(installed >= Version(it.version) for it in wanted.specifier)


def apply(changes: Changes, versions: Any) -> None:
    from compatshim.era.old_code import is_old

    changes.wrap(
        versions,
        "require_version",
        when=lambda requirement, hint=None: is_old(versions.__file__) and is_only_too_new(requirement),
        fix=lambda stock, *args, **kwargs: None,
    )


def reproduce() -> None:
    assert resolve("transformers").BertConfig().hidden_size == 768


PATCH = ForOldCode(
    "transformers.tokenizers_bound",
    target="transformers.utils.versions",
    fault="transformers 4.0 to 4.33 refuse to import beside a later tokenizers, and the releases that they ask for "
    "have no wheels for Python 3.12.",
    fix="Where transformers is old code under an era, its upper bounds on tokenizers and huggingface_hub are waived.",
    remedy="Move to transformers 4.34 or later.",
    link="https://github.com/huggingface/transformers/blob/v4.33.3/src/transformers/dependency_versions_check.py",
    symptoms=[r"tokenizers[<>=][^ ]* is required for a normal functioning of this module"],
    releases=">=4,<4.34",
    apply=apply,
    reproducer=reproduce,
)
