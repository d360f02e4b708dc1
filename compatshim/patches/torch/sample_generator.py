from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch


def takes_a_generator(method: Any) -> bool:
    import inspect

    parameters = inspect.signature(method).parameters.values()
    return any(it.name == "generator" or it.kind is it.VAR_KEYWORD for it in parameters)


def apply(changes: Changes, torch: Any) -> None:
    def has_an_older_rsample(distribution: Any, sample_shape: Any = (), *, generator: Any = None) -> bool:
        return generator is None and not takes_a_generator(distribution.rsample)

    def sample(stock: Any, distribution: Any, sample_shape: Any = (), *, generator: None = None) -> Any:
        return torch.distributions.Distribution.sample(distribution, torch.Size(sample_shape))

    changes.wrap(torch.distributions.Gamma, "sample", when=has_an_older_rsample, fix=sample, after_failure=True)


def reproduce() -> None:
    import torch

    class Doubled(torch.distributions.Gamma):
        def rsample(self, sample_shape: Any = ()) -> Any:
            return 2 * super().rsample(sample_shape)

    assert Doubled(1.0, 1.0).sample((3,)).shape == (3,)


PATCH = Patch(
    "torch.sample_generator",
    fault="`Gamma.sample` hands `generator` to a subclass's `rsample` that was written without it, as pyro's is.",
    fix="Calls such an `rsample` without it.",
    remedy="Add `generator=None` to the subclass's `rsample`.",
    link="https://docs.pytorch.org/docs/stable/distributions.html#gamma",
    symptoms=[r"rsample\(\) got an unexpected keyword argument 'generator'"],
    probe=lambda torch: "sample" in vars(torch.distributions.Gamma),
    apply=apply,
    reproducer=reproduce,
)
