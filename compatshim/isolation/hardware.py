"""Asks the machine for its GPU, and tells which of the index's builds of torch can use it."""

from __future__ import annotations

import re
import subprocess
from typing import NamedTuple


class Gpu(NamedTuple):
    name: str
    driver: int
    #: None under a driver that is too old to tell.
    capability: float | None


class Builds(NamedTuple):
    """The releases of torch before `before`, as the index has them for Linux on x86-64."""

    before: str
    cuda: str
    #: Any driver of CUDA's major release runs them.
    driver: int
    oldest_card: float


#: Newest first. The cards are from TORCH_CUDA_ARCH_LIST in torch's .ci/manywheel/build_cuda.sh.
_BUILDS = (
    Builds("", "13", 580, 7.5),
    Builds("2.11", "12.8", 525, 7.0),
    Builds("2.8", "12.6", 525, 5.0),
    Builds("2.1", "11.7", 450, 3.7),
)


def gpus() -> list[Gpu]:
    for fields in "name,driver_version,compute_cap", "name,driver_version":
        try:
            command = ["nvidia-smi", f"--query-gpu={fields}", "--format=csv,noheader"]
            done = subprocess.run(command, capture_output=True, errors="replace", timeout=30, check=True)
        except (OSError, subprocess.SubprocessError):
            continue
        rows = re.findall(r"^(.+?), (\d+)\.[\d.]+(?:, (\d+\.\d+))?", done.stdout, re.MULTILINE)
        return [Gpu(name, int(driver), float(capability) if capability else None) for name, driver, capability in rows]
    return []


def torch_for(cards: list[Gpu]) -> tuple[str, str]:
    """Returns a specifier for the releases that can use every card, and the reason if it leaves out the newest."""
    if not cards:
        return "", ""
    card = min(cards, key=lambda it: it.capability or 0)
    what = f"the {card.name} under driver {card.driver}"
    for builds in _BUILDS:
        if card.driver >= builds.driver and (card.capability or builds.oldest_card) >= builds.oldest_card:
            if not builds.before:
                return "", ""
            return f"<{builds.before}", f"the newest release whose build, for CUDA {builds.cuda}, can use {what}"
    return "", f"no release that compatshim supports can use {what}, so training will be on the CPU"
