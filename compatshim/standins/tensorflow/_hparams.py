"""`tf.contrib.training.HParams`: settings that keep the type of their first value."""

from __future__ import annotations

import json
import numbers
import re
from typing import Any

__all__ = ["HParams"]

_ASSIGNMENT = re.compile(r"([a-zA-Z][\w.]*)\s*=\s*(?:([^,\[]*)|\[([^\]]*)\])(?:$|,\s*)")


class HParams:
    def __init__(self, hparam_def: None = None, model_structure: Any = None, **kwargs: Any) -> None:
        if hparam_def:
            raise NotImplementedError("compatshim's stand-in for tensorflow cannot read an HParamDef")
        #: (type, is a list) by name. A checkpoint may hold this object, so the attributes have TensorFlow's names.
        self._hparam_types: dict[str, tuple[type, bool]] = {}
        self._model_structure = model_structure
        for name, value in kwargs.items():
            self.add_hparam(name, value)

    def add_hparam(self, name: str, value: Any) -> None:
        is_list = isinstance(value, (list, tuple))
        if getattr(self, name, None) is not None:
            raise ValueError(f"the name {name!r} is taken")
        if is_list and not value:
            raise ValueError(f"{name} is an empty list, so its type is unknown")
        self._hparam_types[name] = type(value[0] if is_list else value), is_list
        setattr(self, name, value)

    def set_hparam(self, name: str, value: Any) -> None:
        kind, is_list = self._hparam_types[name]
        if isinstance(value, list) != is_list:
            raise ValueError(f"{name} takes {'a list' if is_list else 'one value'}; got {value!r}")
        setattr(self, name, [_cast(name, kind, it) for it in value] if is_list else _cast(name, kind, value))

    def del_hparam(self, name: str) -> None:
        if hasattr(self, name):
            delattr(self, name)
            del self._hparam_types[name]

    def override_from_dict(self, values_dict: dict[str, Any]) -> HParams:
        for name, value in values_dict.items():
            self.set_hparam(name, value)
        return self

    set_from_map = override_from_dict

    def parse(self, values: str) -> HParams:
        """Sets the values in a text such as "rate=0.1,layers=[2,3]"."""
        parsed, rest = {}, values
        while rest:
            match = _ASSIGNMENT.match(rest)
            if match is None:
                raise ValueError(f"expected name=value at {rest!r}")
            name, single, several = match.groups()
            if name not in self or name in parsed:
                raise ValueError(f"{name} is {'set twice' if name in parsed else 'unknown'} in {values!r}")
            kind = self._hparam_types[name][0]
            if several is None:
                parsed[name] = _read(kind, single)
            else:
                parsed[name] = [_read(kind, word) for word in several.replace(",", " ").split()]
            rest = rest[match.end() :]
        return self.override_from_dict(parsed)

    def parse_json(self, values_json: str) -> HParams:
        return self.override_from_dict(json.loads(values_json))

    def to_json(self, indent: Any = None, separators: Any = None, sort_keys: bool = False) -> str:
        return json.dumps(self.values(), indent=indent, separators=separators, sort_keys=sort_keys)

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._hparam_types}

    def get(self, key: str, default: Any = None) -> Any:
        return getattr(self, key) if key in self else default

    def __contains__(self, key: str) -> bool:
        return key in self._hparam_types

    def __str__(self) -> str:
        return ",".join(f"{name}={value}" for name, value in self.values().items())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({sorted(self.values().items())})"


def _read(kind: type, text: str) -> Any:
    if kind is bool:
        return text.lower() == "true" if text in ("true", "True", "false", "False") else bool(int(text))
    return kind(text)


def _cast(name: str, kind: type, value: Any) -> Any:
    """Allows a conversion that loses nothing, such as that of an int to a float."""
    if type(value) is kind or kind is type(None):
        return value
    families = (str, bytes), bool, numbers.Integral, numbers.Number
    if isinstance(value, bool) or any(issubclass(kind, it) and not isinstance(value, it) for it in families):
        raise ValueError(f"{name} is of {kind.__name__}; got {value!r}")
    return kind(value)
