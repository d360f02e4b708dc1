"""Lets plain `pytest` run on whatever is installed. With `--ci`, nothing may be skipped for being absent."""

import re

import pytest

#: A test file that imports one of these is skipped where it is not installed.
OPTIONAL = {"PIL", "mxnet", "numpy", "pygame", "scipy", "torch", "torch_geometric", "torchvision", "triton", "yaml"}


def pytest_addoption(parser):
    parser.addoption("--matrix", action="store_true", help="also run the slow tests")
    parser.addoption("--ci", metavar="REASONS", help="fail a skip unless it is by `skipif`, or its reason matches this")


def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.get_closest_marker("matrix") and not config.getoption("--matrix"):
            item.add_marker(pytest.mark.skipif(True, reason="slow; --matrix runs it"))


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector):
    report = (yield).get_result()
    missing = re.search(r"ModuleNotFoundError: No module named '(\w+)'", str(report.longrepr or ""))
    if report.failed and missing and missing[1] in OPTIONAL:
        report.outcome, report.longrepr = "skipped", (str(collector.path), 1, f"Skipped: {missing[1]} is not installed")
    fail_if_unexpected(report, collector.config)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    report = (yield).get_result()
    by_condition = {mark.kwargs.get("reason") for mark in item.iter_markers("skipif")}
    if report.skipped and not hasattr(report, "wasxfail") and reason_of(report) not in by_condition:
        fail_if_unexpected(report, item.config)


def reason_of(report):
    return report.longrepr[2].partition("Skipped: ")[2]


def fail_if_unexpected(report, config):
    expected = config.getoption("--ci")
    if report.skipped and expected is not None and not (expected and re.search(expected, reason_of(report))):
        report.outcome, report.longrepr = "failed", f"an unexpected skip: {reason_of(report)}"
