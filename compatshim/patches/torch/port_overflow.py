from __future__ import annotations

from typing import Any

from compatshim import Changes
from compatshim.era.under_an_era import EraPatch, run_as_old_code

PORTS = 2**16


def is_too_high(hostname: str, port: int, *_: Any, **__: Any) -> bool:
    from compatshim.era.wrapping import era_is_before

    return port >= PORTS and era_is_before("torch", "1.12")


def wrap_around(stock: Any, hostname: str, port: int, *args: Any, **kwargs: Any) -> Any:
    return stock(hostname, port % PORTS, *args, **kwargs)


def apply(changes: Changes, rendezvous: Any) -> None:
    changes.wrap(rendezvous, "_create_c10d_store", when=is_too_high, fix=wrap_around)


def reproduce() -> None:
    run_as_old_code("""
        import os, torch

        os.environ.update(MASTER_ADDR="127.0.0.1", MASTER_PORT="65536")  # Port 0 stands for any free one.
        store, _, _ = next(torch.distributed.rendezvous("env://", rank=0, world_size=1))
        store.set("key", "value")
        assert store.get("key") == b"value"
    """)


PATCH = EraPatch(
    "torch.port_overflow",
    fault="torch refuses a `MASTER_PORT` above 65535, such as 80000. Old releases kept its low 16 bits.",
    fix="Under an era before torch 1.12, does that again.",
    remedy="Choose a port below 65536.",
    link="https://docs.pytorch.org/docs/stable/distributed.html#environment-variable-initialization",
    symptoms=[r"port must have value from 0 to 65535"],
    target="torch.distributed.rendezvous",
    releases=">=1.12",
    apply=apply,
    reproducer=reproduce,
)
