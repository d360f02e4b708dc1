from __future__ import annotations

import os
import sys
from typing import Any

from compatshim import Changes, Patch

OTHER_SPELLING = {"--local-rank": "--local_rank", "--local_rank": "--local-rank"}


def respelled(parser: Any, word: str) -> str:
    """Only the launcher's own word, and only for a parser that knows the other spelling alone."""
    option, _, rank = word.partition("=")
    known = parser._option_string_actions
    if option in OTHER_SPELLING and option not in known and OTHER_SPELLING[option] in known:
        return f"{OTHER_SPELLING[option]}={rank}" if rank == os.environ.get("LOCAL_RANK") else word
    return word


def misses_the_rank(parser: Any, args: Any = None, namespace: Any = None) -> bool:
    words = sys.argv[1:] if args is None else args
    is_a_rank = "LOCAL_RANK" in os.environ and isinstance(words, (list, tuple))
    return is_a_rank and any(isinstance(word, str) and respelled(parser, word) != word for word in words)


def parse(stock: Any, parser: Any, args: Any = None, namespace: Any = None) -> Any:
    return stock(parser, [respelled(parser, word) for word in (sys.argv[1:] if args is None else args)], namespace)


def apply(changes: Changes, argparse: Any) -> None:
    changes.wrap(argparse.ArgumentParser, "parse_known_args", when=misses_the_rank, fix=parse)


def reproduce() -> None:
    import argparse

    import torch  # noqa: F401

    os.environ["LOCAL_RANK"] = "1"
    parser = argparse.ArgumentParser()
    parser.add_argument("--local_rank", type=int, default=0)
    assert parser.parse_known_args(["--local-rank=1"])[0].local_rank == 1


PATCH = Patch(
    "torch.local_rank",
    fault="Since torch 2.0 `torch.distributed.launch` passes `--local-rank`, not `--local_rank`. An older script dies "
    "or, with `parse_known_args`, silently runs every rank as rank 0. A newer script does the same on torch 1.x.",
    fix="In a launched rank, an argparse parser that knows only the other spelling gets that one.",
    remedy="Read `os.environ['LOCAL_RANK']`, and launch with `torchrun`.",
    link="https://docs.pytorch.org/docs/stable/distributed.html#launch-utility",
    symptoms=[r"unrecognized arguments:.* --local[-_]rank=\d"],
    target="argparse",
    probe=lambda argparse: hasattr(argparse.ArgumentParser, "parse_known_args"),
    apply=apply,
    reproducer=reproduce,
)
