"""Which ways of switching the shim on are in effect."""

from __future__ import annotations

import site
from pathlib import Path
from typing import Any

from ..engine import settings
from ..startup import installer


def has_start_up_line() -> bool:
    folders = [*site.getsitepackages(), *([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])]
    return any(Path(folder, "compatshim.pth").exists() for folder in folders)


def routes() -> list[dict[str, Any]]:
    """As they were before this command's own import of the shim."""
    value = settings.INHERITED.get("COMPATSHIM")
    launched = "COMPATSHIM_RUN" in settings.INHERITED
    variable = (value or "").strip().lower() in settings.ON, f"COMPATSHIM={value}"
    if value is None:
        variable = False, "COMPATSHIM is not set"
    elif variable[0] and not has_start_up_line():
        variable = False, f"COMPATSHIM={value}, but this environment has no compatshim.pth"
    found = {
        "environment": variable,
        "sitecustomize": every_start(),
        "launcher": (launched, f"{'' if launched else 'not '}started by `compatshim run`"),
    }
    if settings.SWITCHED_OFF:
        found = dict.fromkeys(found, (False, f"COMPATSHIM={value} beats every route"))
    return [{"route": route, "on": on, "reason": reason} for route, (on, reason) in found.items()]


def every_start() -> tuple[bool, str]:
    try:
        files = installer.installed_files()
        if not files:
            return False, "`compatshim install` switches it on"
        if installer.fresh_start().active:
            return True, str(files[-1])
        return False, f"{files[-1]} has no effect; run `compatshim install` again"
    except installer.InstallError as error:
        return False, str(error)
