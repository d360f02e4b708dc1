import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from packaging.specifiers import SpecifierSet

from compatshim.engine import versions

numbers = st.lists(st.integers(0, 12), min_size=1, max_size=4).map(lambda parts: ".".join(map(str, parts)))
seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)


@pytest.mark.parametrize(
    ("version", "specifier", "expected"),
    [
        ("2.1.0a0+32f93b1", ">=2.1", True),
        ("2.1.0a0+32f93b1", "<2.1", False),
        ("2.3.1+rocm6.0", ">=2.3,<2.4", True),
        ("2.3.1+rocm6.0", "==2.3.*", True),
        ("2.17.0.dev20261201", ">=2.17", True),
        ("2.10.0", "<2.9", False),
        ("2.0.0b1", "<2", False),
    ],
)
def test_vendor_builds_gate_as_their_release(version, specifier, expected):
    assert versions.satisfies(versions.release(version), specifier) is expected


@seeded
@given(numbers, numbers, numbers)
def test_plain_bounds_agree_with_packaging(version, low, high):
    specifier = f">={low},<{high}"
    assert versions.satisfies(versions.release(version), specifier) == SpecifierSet(specifier).contains(version)


@pytest.mark.parametrize("version", ["'unknown'", "None", "object()", "'7f3c1a'"])
def test_an_unparsable_version_skips_the_patch_silently(site, version):
    site.write("widgets/__init__.py", f"__version__ = {version}")
    assert site.run("import widgets; assert state('none') == 'skipped'").stderr == ""
