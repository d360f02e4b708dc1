"""The standard library of Python 3.8, and the pkg_resources of setuptools 69, where they are gone."""

import sys
from importlib.util import find_spec

import pytest
from support import overlay, python

without_pkg_resources = pytest.mark.skipif(find_spec("pkg_resources") is not None, reason="the real one is here")
since_3_12 = pytest.mark.skipif(sys.version_info < (3, 12), reason="this Python still has them")


def test_the_standard_library_gives_what_python_3_8_gave(differences):
    # This keeps setuptools from serving its own copy of distutils.
    assert differences("standard_library", SETUPTOOLS_USE_DISTUTILS="stdlib") == {}


@without_pkg_resources
def test_pkg_resources_gives_what_the_real_one_gave(differences):
    assert differences("setuptools_runtime") == {}


@without_pkg_resources
def test_the_rest_of_pkg_resources_names_the_real_package():
    done = python("import pkg_resources; pkg_resources.Environment()", check=False, COMPATSHIM=1)
    assert "AttributeError" in done.stderr and "pip install 'setuptools<81'" in done.stderr


@since_3_12
@without_pkg_resources
def test_a_caller_with_a_fallback_finds_nothing():
    program = """
        import collections, importlib.util, random, sys, time

        finders = list(sys.meta_path)
        try:
            import pkg_resources
        except ImportError:
            pkg_resources = None
        try:
            import imp
        except ImportError:
            imp = None
        try:
            drawn = random.sample({1, 2}, 1)
        except TypeError:
            drawn = None
        try:
            bound = random.randrange(2.0)
        except TypeError:
            bound = None
        print(pkg_resources, imp, drawn, bound, importlib.util.find_spec("imp"), hasattr(time, "clock"))
        print(hasattr(collections, "Mapping"), hasattr(finders[-1], "find_module"), len(finders))
    """
    assert python(program, COMPATSHIM=1).stdout == python(program).stdout


@since_3_12
@pytest.mark.parametrize("call", ["random.randint(0, 1.5)", "random.randrange('3')", "random.sample({1: 2}, 1)"])
def test_a_call_that_never_worked_still_raises(call):
    assert "TypeError" in python(f"import random; {call}", check=False, COMPATSHIM=1).stderr


def test_setuptools_70_gets_its_packaging_back_and_distutils_its_version():
    program = """
        from setuptools import distutils
        from pkg_resources import packaging, get_distribution
        print(distutils.version.LooseVersion("1.10") > "1.9", packaging.version.parse("1.0").major)
        print(get_distribution("setuptools").version)
    """
    path = overlay("setuptools==70.0.0")
    assert python(program, check=False, PYTHONPATH=path).returncode
    assert python(program, COMPATSHIM=1, PYTHONPATH=path).stdout.split() == ["True", "1", "70.0.0"]


@pytest.mark.matrix
@without_pkg_resources
def test_torchmetrics_0_6_imports_and_computes():
    pytest.importorskip("torch")
    program = """
        import torch, torchmetrics
        print(torchmetrics.__version__, torchmetrics.Accuracy()(torch.tensor([0, 1]), torch.tensor([1, 1])).item())
    """
    path = overlay("torchmetrics==0.6.2", "pyDeprecate==0.3.2")
    assert "No module named 'pkg_resources'" in python(program, check=False, PYTHONPATH=path).stderr
    assert python(program, COMPATSHIM=1, PYTHONPATH=path).stdout.split() == ["0.6.2", "0.5"]
