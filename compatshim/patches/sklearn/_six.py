"""What code takes from `sklearn.externals.six`, for an environment that lacks six."""

from __future__ import annotations

import builtins
import io
import pickle
import types
from typing import Any

PY2, PY3 = False, True
BytesIO, StringIO = io.BytesIO, io.StringIO
binary_type, text_type = bytes, str
integer_types, string_types = (int,), (str,)

moves = types.ModuleType("sklearn.externals.six.moves")
vars(moves).update({name: getattr(builtins, name) for name in ("filter", "input", "map", "range", "zip")})
vars(moves).update(xrange=range, cPickle=pickle, StringIO=io.StringIO, cStringIO=io.StringIO)


def iteritems(mapping: Any) -> Any:
    return iter(mapping.items())


def iterkeys(mapping: Any) -> Any:
    return iter(mapping.keys())


def itervalues(mapping: Any) -> Any:
    return iter(mapping.values())


def with_metaclass(meta: Any, *bases: type) -> Any:
    return meta("NewBase", bases, {})
