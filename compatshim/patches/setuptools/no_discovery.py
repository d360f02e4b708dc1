from __future__ import annotations

from typing import Any

from compatshim import Changes
from compatshim.era.under_an_era import EraPatch, run_as_old_code
from compatshim.kit import always


def apply(changes: Changes, discovery: Any) -> None:
    def find_nothing(stock: Any, finder: Any, *args: Any, **kwargs: Any) -> None:
        from setuptools.errors import PackageDiscoveryError

        try:
            stock(finder, *args, **kwargs)
        except PackageDiscoveryError:
            finder.dist.packages, finder.dist.py_modules = [], []

    changes.wrap(discovery.ConfigDiscovery, "__call__", when=always, fix=find_nothing)


def reproduce() -> None:
    run_as_old_code("""
        import os, tempfile, setuptools

        with tempfile.TemporaryDirectory(dir=".") as folder:
            for name in "models", "data_sets":
                os.mkdir(os.path.join(folder, name))
            distribution = setuptools.Distribution({"name": "paper", "src_root": folder})
            distribution.set_defaults()
        assert not distribution.packages
    """)


PATCH = EraPatch(
    "setuptools.no_discovery",
    fault="setuptools refuses a setup.py that names no packages, where the project has several folders.",
    fix="Under an era, such a build goes on and takes no package, as it did before setuptools 61.",
    remedy="Pass `packages=` to `setup`.",
    link="https://setuptools.pypa.io/en/latest/userguide/package_discovery.html",
    symptoms=[r"Multiple top-level (packages|modules) discovered in a flat-layout"],
    target="setuptools.discovery",
    apply=apply,
    reproducer=reproduce,
)
