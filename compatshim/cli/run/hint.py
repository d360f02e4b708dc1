"""The one hint that follows a crash."""

from __future__ import annotations

import traceback

from ...engine import selection
from .. import symptoms, terminal
from ..left_alone import LeftAlone


def hint_for(error: Exception) -> str | None:
    for with_causes in False, True:
        text = "".join(traceback.format_exception(type(error), error, error.__traceback__, chain=with_causes))
        for fault in symptoms.faults_in(text):
            if isinstance(fault, LeftAlone):
                advice = f"{fault.fault} {fault.remedy}"
            elif why_off := selection.why_off(fault):
                advice = f"{fault.id} covers this error, but is {why_off}."
            else:
                continue
            return terminal.paragraph("compatshim: hint:", f"{advice} See `compatshim explain {fault.id}`.", hang=2)
    return None
