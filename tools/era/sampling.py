"""The pytest plugin of suites.py: picks the same tests on any stack, and writes down how each ended."""

import collections
import json
import multiprocessing
import socket
from pathlib import Path

import hypothesis
import pytest

#: A test is named by its function and its number among that function's cases, since reprs differ by release.
names = {}
failures = {}


def pytest_addoption(parser):
    parser.addoption("--spacing", type=int)
    parser.addoption("--wanted", type=Path)
    parser.addoption("--results", type=Path)


def refuse_the_network(*args, **kwargs):
    raise OSError("the sampled tests run without the network")


def pytest_configure(config):
    socket.create_connection = refuse_the_network
    multiprocessing.set_start_method("fork")  # Or each of torchmetrics' classes would import torch twice more.
    hypothesis.settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
    hypothesis.settings.load_profile("repeatable")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    cases = collections.Counter()
    for item in items:
        function = item.nodeid.partition("[")[0]
        names[item.nodeid] = f"{function}#{cases[function]}"
        cases[function] += 1
    if config.option.wanted:
        wanted = set(json.loads(config.option.wanted.read_text()))
        items[:] = [item for item in items if names[item.nodeid] in wanted]
    else:
        items[:] = items[:: config.option.spacing]


def pytest_runtest_logreport(report):
    name = names[report.nodeid]
    if report.passed:
        failures.setdefault(name, "")
    else:
        crash = getattr(report.longrepr, "reprcrash", None)
        failures[name] = (crash and crash.message.partition("\n")[0][:200]) or report.outcome


def pytest_sessionfinish(session):
    session.config.option.results.write_text(json.dumps(failures))
