"""Names the changes since a project's time that may explain a difference at one of its lines."""

from __future__ import annotations

import ast
from fnmatch import fnmatchcase
from pathlib import Path

from ..engine import settings
from ..era import parse_era
from ..era.behaviour import Behaviour
from ..era.compiler import behaviours
from ..era.rules import OnCall, OnOperator
from ..source.changed import changed_lines

_SYMBOLS = {ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**"}


def changes_at(file: Path, line: int, era: str, variables: dict[str, str]) -> list[Behaviour]:
    """`variables` are those of the new run. A behaviour that they switch off needs less of a sign in the source."""
    tree = ast.parse(file.read_bytes())
    statements = [it for it in ast.walk(tree) if isinstance(it, ast.stmt) and it.lineno == line]
    nodes = [node for it in statements if not hasattr(it, "body") for node in ast.walk(it)]
    lines = {line, *(getattr(node, "lineno", line) for node in nodes)}
    shown = {id for number, id in changed_lines(tree, parse_era(era)) if number in lines}
    calls = [it.func for it in nodes if isinstance(it, ast.Call)]
    used = {getattr(it, "attr", getattr(it, "id", "")) for it in calls}
    used |= {_SYMBOLS.get(type(it.op)) for it in nodes if isinstance(it, (ast.BinOp, ast.AugAssign))}
    has_an_era = settings.era_named(variables.get("COMPATSHIM_ERA", era))
    switched_off = variables.get("COMPATSHIM_DISABLE", "").split(",") if has_an_era else ["*"]

    def fits(behaviour: Behaviour) -> bool:
        is_off = any(fnmatchcase(behaviour.id, glob.strip()) for glob in switched_off)
        return behaviour.id in shown or (is_off and not used.isdisjoint(_acts_on(behaviour)))

    return list(filter(fits, behaviours(parse_era(era))))


def _acts_on(behaviour: Behaviour) -> list[str]:
    names = [name.rpartition(".")[2] for rule in behaviour.rules if isinstance(rule, OnCall) for name in rule.names]
    return names + [symbol for rule in behaviour.rules if isinstance(rule, OnOperator) for symbol in rule.symbols]
