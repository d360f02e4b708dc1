"""The one hint that follows a crash."""

from __future__ import annotations

import traceback

from ...diagnose import remedies, symptoms
from ...engine.declaration import Patch
from .. import terminal


def hint_for(error: Exception) -> str | None:
    faults, _ = symptoms.judge("".join(traceback.format_exception(type(error), error, error.__traceback__)))
    for fault in faults:
        if not isinstance(fault, Patch):
            advice = f"{fault.fault} {fault.remedy}"
            if fault in symptoms.unmended() and not fault.action:
                advice += f" See `compatshim explain {fault.id}`."
        elif how := remedies.how_to_use(fault):
            advice = f"{fault.id} covers this error: {how.rstrip('.')}. See `compatshim explain {fault.id}`."
        else:
            continue
        return "\n".join(
            [
                terminal.paragraph("compatshim: hint:", advice, hang=2),
                *map(terminal.printable, remedies.lines_to_paste(fault)),
            ]
        )
    return None
