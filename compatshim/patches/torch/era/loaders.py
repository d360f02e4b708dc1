"""The random streams of a DataLoader."""

from __future__ import annotations

from typing import Any

from compatshim import Call, Changes
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.wrapping import (
    era_is_before,
    wrap_for_old_objects,
)

torch = deferred("torch", globals())


def global_permutation(stock: Any, sampler: Any) -> Any:
    size = len(sampler.data_source)
    if era_is_before("torch", "1.7"):
        if sampler.replacement:
            return iter(torch.randint(size, (sampler.num_samples,), device="cpu").tolist())
        return iter(torch.randperm(size, device="cpu").tolist())
    return stock(sampler) if sampler.replacement else permutation_after_a_seed(size)


def permutation_after_a_seed(size: int) -> Any:
    torch.empty((), dtype=torch.int64, device="cpu").random_()  # torch 1.7 drew a seed, and did not use it.
    yield from torch.randperm(size, device="cpu").tolist()


def shuffle_from_the_global_generator(changes: Changes, torch: Any) -> None:
    def is_as_of_old(sampler: Any) -> bool:
        return sampler.generator is None and (sampler.replacement or sampler.num_samples == len(sampler.data_source))

    wrap_for_old_objects(changes, torch.utils.data.RandomSampler, "__iter__", global_permutation, is_as_of_old)


def permutation_from_its_generator(stock: Any, sampler: Any) -> Any:
    def permutation() -> Any:
        yield from torch.randperm(len(sampler.data_source), generator=sampler.generator).tolist()

    return iter(list(permutation())) if era_is_before("torch", "1.7") else permutation()


def shuffle_once_per_epoch(changes: Changes, torch: Any) -> None:
    def is_as_of_old(sampler: Any) -> bool:
        is_a_permutation = not sampler.replacement and sampler.num_samples == len(sampler.data_source)
        return is_a_permutation and sampler.generator is not None

    sampler = torch.utils.data.RandomSampler
    wrap_for_old_objects(changes, sampler, "__iter__", permutation_from_its_generator, is_as_of_old)


def leave_numpy_unseeded(changes: Changes, torch: Any) -> None:
    worker = torch.utils.data._utils.worker

    def start_workers(stock: Any, loader: Any) -> Any:
        has_numpy = worker.HAS_NUMPY
        worker.HAS_NUMPY = False  # Forked workers keep it, and seed only torch and `random`.
        try:
            return stock(loader)
        finally:
            worker.HAS_NUMPY = has_numpy

    wrap_for_old_objects(
        changes, torch.utils.data.DataLoader, "_get_iterator", start_workers, lambda it: it.num_workers
    )


def shuffles(node: Any, source: Any) -> bool:
    if not source.matches(node, Call("torch.utils.data*.DataLoader", keyword="shuffle", without="generator")):
        return False
    return source.constant(source.keyword(node, "shuffle")) is not False


PATCHES = [
    Behaviour(
        "torch.era.shuffle_stream",
        changed="1.9",
        then="A DataLoader shuffles with the global generator.",
        now="A DataLoader shuffles with a generator of its own, so a seed gives another order.",
        example="torch.manual_seed(0)\nnext(iter(torch.utils.data.DataLoader(range(6), 6, shuffle=True))).tolist()",
        old_value="[1, 5, 0, 4, 2, 3]",
        remedy="None is needed: the order is as random as it was.",
        apply=shuffle_from_the_global_generator,
        finds=[shuffles, Call("torch.utils.data*.RandomSampler", without="generator")],
    ),
    Behaviour(
        "torch.era.worker_numpy_seed",
        changed="1.9",
        then="Forked workers all start from the parent's NumPy state, so they repeat each other's augmentations.",
        now="Each worker of a DataLoader seeds NumPy anew.",
        example="np.random.seed(0)\ndraw = lambda batch: np.random.randint(1000)\n"
        'list(torch.utils.data.DataLoader(range(2), num_workers=2, collate_fn=draw, multiprocessing_context="fork"))',
        old_value="[684, 684]",
        remedy="Keep today's behaviour: the old one was a fault, but it shaped the paper's results.",
        apply=leave_numpy_unseeded,
    ),
    Behaviour(
        "torch.era.own_generator_stream",
        since="1.6",
        changed="1.11",
        then="A DataLoader with a generator of its own draws one permutation for each epoch.",
        now="A DataLoader draws a second permutation at the end of each epoch, so later epochs have another order.",
        example="sampler = torch.utils.data.RandomSampler(range(6), generator=torch.Generator().manual_seed(0))\n"
        "[list(sampler), list(sampler)][1]",
        old_value="[3, 0, 5, 4, 2, 1]",
        remedy="None is needed: the order is as random as it was.",
        apply=shuffle_once_per_epoch,
        finds=[Call("torch.utils.data*.DataLoader", keyword="generator")],
    ),
]
