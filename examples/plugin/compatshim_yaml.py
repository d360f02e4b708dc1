"""An example plugin. Many training scripts read their configuration with `yaml.load(file)`."""

from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch


def apply(changes: Changes, yaml: Any) -> None:
    changes.wrap(
        yaml,
        "load",
        when=lambda stream: True,  # A call with a Loader does not fit this signature, and is left alone.
        fix=lambda stock, stream: stock(stream, yaml.FullLoader),
    )


def demands_a_loader(yaml: Any) -> bool:
    import inspect

    return inspect.signature(yaml.load).parameters["Loader"].default is inspect.Parameter.empty


def reproduce() -> None:
    import yaml

    assert yaml.load("lr: 0.1\nmilestones: [30, 60]") == {"lr": 0.1, "milestones": [30, 60]}


PATCH = Patch(
    "yaml.default_loader",
    fault="Since PyYAML 6, `yaml.load` demands a Loader.",
    fix="Without one it uses FullLoader, as PyYAML 5 did.",
    remedy="Call `yaml.safe_load`.",
    link="https://github.com/yaml/pyyaml/blob/main/CHANGES",
    symptoms=[r"load\(\) missing 1 required positional argument: 'Loader'"],
    releases=">=6",
    probe=demands_a_loader,
    apply=apply,
    reproducer=reproduce,
)
