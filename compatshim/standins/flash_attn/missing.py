from __future__ import annotations

from typing import Any

from compatshim import Changes
from compatshim.era.under_an_era import EraPatch, era_ends_before, run_as_old_code

from .._supply import names_of, needs_the_real

REAL = "pip install flash-attn --no-build-isolation"
#: The last release of each series, by the day on which the next series came.
VERSIONS = {
    "2023-07-17": "1.0.9",
    "2023-08-25": "2.0.9",
    "2023-09-27": "2.2.5",
    "2023-12-22": "2.3.6",
    "2024-07-11": "2.5.9",
    "2024-11-13": "2.6.3",
}


def functions() -> dict[str, Any]:
    with_cache = needs_the_real("flash_attn", "flash_attn_with_kvcache", REAL)
    return {**names_of("flash_attn._functions"), "flash_attn_with_kvcache": with_cache}


def package() -> dict[str, Any]:
    version = next((version for day, version in VERSIONS.items() if era_ends_before(day)), "2.7.3")
    return {**functions(), "__version__": version}


MODULES = {
    "flash_attn": package,
    "flash_attn.flash_attn_interface": functions,
    "flash_attn.bert_padding": lambda: names_of("flash_attn._padding"),
    "flash_attn.flash_attention": lambda: names_of("flash_attn._layers"),
}


def apply(changes: Changes, _: None) -> None:
    from .._for_old_code import supply_to_old_code

    supply_to_old_code(changes, MODULES, REAL)


def reproduce() -> None:
    run_as_old_code("""
        import torch
        from flash_attn import flash_attn_func

        values = torch.tensor([2.0, 4.0]).view(1, 2, 1, 1)
        assert flash_attn_func(values * 0, values, values, causal=True).flatten().tolist() == [2, 3]
    """)


PATCH = EraPatch(
    "flash_attn.missing",
    fault="flash-attn is compiled against one release of torch, and runs only on some GPUs.",
    fix="Where it is not installed, gives old code its attention functions and `bert_padding`, on torch's attention.",
    remedy="Use `torch.nn.functional.scaled_dot_product_attention`.",
    link="https://github.com/Dao-AILab/flash-attention#installation-and-features",
    symptoms=[r"No module named 'flash_attn['.]"],
    if_missing=True,
    apply=apply,
    reproducer=reproduce,
)
