"""What `import compatshim` does: watch for the target packages, and load nothing else until one comes."""

from __future__ import annotations

import os
import sys

from . import hook, settings

PATCHES_FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "patches")
#: The patch folder whose target is the interpreter itself.
INTERPRETER = "python"

_watched: dict[str, hook.Watcher] = {}


def patched_packages() -> list[str]:
    return sorted(name for name in os.listdir(PATCHES_FOLDER) if name.isidentifier() and name[0] != "_")


class TargetWatcher(hook.Watcher):
    def before(self, spec: object) -> None:
        from . import lifecycle

        lifecycle.target_starting(self.name)

    def after(self, module: object, late: bool) -> None:
        from . import lifecycle

        lifecycle.target_imported(self.name, late)

    def submodule_reloaded(self) -> None:
        self.after(None, late=False)


def watch_target(name: str) -> None:
    watcher = TargetWatcher(name)
    if name != INTERPRETER and _watched.setdefault(name, watcher) is watcher:
        hook.watch(watcher)


def activate() -> None:
    if settings.SWITCHED_OFF:
        return
    was_judged_at_start = "_compatshim_boot" in sys.modules
    if settings.word("COMPATSHIM") not in ("", *settings.ON) and not was_judged_at_start:
        from .reporting import warn

        warn(f"COMPATSHIM={os.environ['COMPATSHIM']!r} is neither on (1) nor off (0); ignored")
    settings.pass_to_children()
    for package in patched_packages():
        watch_target(package)
    # The interpreter's patches are all opt-in, so most starts need not read them.
    if "COMPATSHIM_ENABLE" in settings.INHERITED or "COMPATSHIM_CHOICES" in settings.INHERITED:
        from . import lifecycle

        lifecycle.open_interpreter()
