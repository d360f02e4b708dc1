"""The port at which the processes of a distributed run meet."""

from __future__ import annotations

from typing import Any

from compatshim import Changes
from compatshim.era.behaviour import Behaviour
from compatshim.era.old_code import caller_is_old

PORT_COUNT = 2**16


def keep_16_bits_of_the_port(changes: Changes, torch: Any) -> None:
    def wrap(rendezvous: Any) -> None:
        changes.wrap(
            rendezvous,
            "_create_c10d_store",
            when=lambda hostname, port, *args, **kwargs: port >= PORT_COUNT and caller_is_old(),
            fix=lambda stock, hostname, port, *args, **kwargs: stock(hostname, port % PORT_COUNT, *args, **kwargs),
        )

    changes.after_import("torch.distributed.rendezvous", wrap)


PATCH = Behaviour(
    "torch.era.wide_ports",
    changed="1.11",
    then="A `MASTER_PORT` above 65535 stands for its low 16 bits.",
    now="A `MASTER_PORT` above 65535 is refused.",
    example="""
import os, socket
from unittest import mock
with socket.socket() as probe:
    probe.bind(("127.0.0.1", 0))
    port = probe.getsockname()[1]
with mock.patch.dict(os.environ, MASTER_ADDR="127.0.0.1", MASTER_PORT=str(port + 65536), RANK="0", WORLD_SIZE="1"):
    store, rank, size = next(torch.distributed.rendezvous("env://"))
size
""",
    old_value="1",
    remedy="Choose a port below 65536.",
    apply=keep_16_bits_of_the_port,
    symptoms=[r"port must have value from 0 to 65535"],
)
