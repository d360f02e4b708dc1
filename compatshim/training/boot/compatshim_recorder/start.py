"""Switches on the parts of the recorder that the plan asks for."""

import os

from . import comparing, errors, files, journal, native_files, steps


def start() -> None:
    if not os.path.isdir(journal.FOLDER):  # The recording is over, or this process runs on another machine.
        return
    plan = journal.read("plan.json")
    journal.begin()
    errors.watch()
    steps.watch(plan["steps"], plan["recorder_pid"])
    files.protect(plan["written"], plan["hidden"], [*plan["unprotected"], *journal.read("mounted.json")])
    native_files.protect()
    if plan["comparing"]:
        comparing.start(plan["comparing"])
