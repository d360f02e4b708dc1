"""What the recorder does in addition for `compare`."""

from typing import Any, Dict


def start(plan: Dict[str, Any]) -> None:
    from . import lockstep, same_start, tracing, without_cuda

    same_start.prepare()
    if plan["is_old"]:
        without_cuda.prepare(plan["project"])
    if plan["role"] != "free":
        lockstep.watch(plan)
    if plan["traced_steps"]:
        tracing.watch(plan)
