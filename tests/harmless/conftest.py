import warnings

import pytest


@pytest.fixture
def report():
    """Puts a figure for the docs into pytest's summary, from a worker process too."""
    return lambda text: warnings.warn(text, stacklevel=2)
