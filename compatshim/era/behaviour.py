"""The declaration of one thing that an era gives back."""

from __future__ import annotations

from _functools import partial  # Python's own behaviours may be loaded in the middle of `import functools`.

from ..engine.declaration import Patch, Unavailable
from . import dates, runtime, session
from .deferred import Deferred

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Sequence

    from ..engine.changes import Changes
    from .rules import Rule

#: Research code stays on an old Python for years, and what Python dropped now only raises, so later eras get it too.
PYTHON_LAG_YEARS = 3
#: The era of the examples of behaviours that every era has.
EXAMPLE_ERA = "torch-1.4"
#: The names that an example may use without importing them.
EXAMPLE_IMPORTS = {
    "torch": "torch",
    "nn": "torch.nn",
    "F": "torch.nn.functional",
    "np": "numpy",
    "pd": "pandas",
    "transforms": "torchvision.transforms",
    "random": "random",
}


class Behaviour(Patch):
    """Something that a package did differently before the release `changed`, and does again for old code.

    id        "<package>.era.<what>"
    changed   empty for what every era gives back
    then      what the package did
    now       what it does today
    example   source text whose last line is an expression; see EXAMPLE_IMPORTS
    old_value the repr of what the example gave on the old release
    rules     how the behaviour reaches rewritten code
    apply     apply(changes, module), for what a library does on behalf of old code
    since     the first release that had the behaviour, if not the oldest
    lag       for how many more years dates get it, since code lags behind; only for what now raises
    changes_values  whether a call can succeed on both sides of the change, with different values. Random streams, ties
              and version numbers do not count. Where the era is in doubt, its rules are then compared; see doubt.py.
    in_doubt  in_doubt(changes, module, doubt) makes the comparison for what `apply` does, which then runs only if the
              best guess has the behaviour. Without it, `apply` must do no more than send calls to the rules.
    finds     for `scan`: `Call`s, and functions of a node and its `changed.Source`
    """

    def __init__(
        self,
        id: str,
        *,
        changed: str,
        then: str,
        now: str,
        example: str,
        old_value: str,
        remedy: str,
        rules: Sequence[Rule] = (),
        apply: Callable[[Changes, Any], None] | None = None,
        since: str = "",
        lag: int = 0,
        changes_values: bool = False,
        in_doubt: Callable[[Changes, Any, Any], None] | None = None,
        finds: Sequence[Any] = (),
        symptoms: Sequence[str] = (),
        probe: Callable[[Any], bool] | None = None,
        link: str = "",
    ) -> None:
        self.package = id.partition(".")[0]
        self.changed, self.since, self.then, self.now = changed, since, then, now
        self.example, self.old_value = example, old_value
        self.rules, self.finds, self._apply_wrappers = rules, finds, apply
        self.lag = lag
        self.changes_values, self._apply_in_doubt = changes_values or in_doubt is not None, in_doubt
        self.last_day = dates.last_day_before(self.package, changed) if changed else ""
        if changed:
            years = PYTHON_LAG_YEARS if self.package == "python" else lag
            self.last_day = f"{int(self.last_day[:4]) + years}{self.last_day[4:]}"
        super().__init__(
            id,
            fault=f"Since {self.package} {changed}: {now}" if changed else now,
            fix=f"For old code under {self._eras()}: {then}",
            apply=self._put_in_force,
            reproducer=self._reproduce,
            releases=f">={changed or 0}",
            probe=probe,
            remedy=remedy,
            link=link or _release_notes(self.package, changed or dates.RELEASES[self.package][-1][0]),
            symptoms=symptoms,
        )

    def holds_in(self, era: dates.Era) -> bool:
        if self.lag and era.text.startswith("torch-") and not era.too_early:  # The code ran on that very release.
            return era.is_before(self.package, self.changed)
        is_too_early = self.since and era.is_before(self.package, self.since)
        return not is_too_early and era.stated_day <= (self.last_day or era.day)

    def other_side(self, guess: dates.Era, limits: tuple[dates.Era, dates.Era] | None) -> dates.Era | None:
        """Give the possible era nearest to the guess that differs from it in this behaviour, if it changes values."""
        if limits is None or not self.changes_values:
            return None
        edges = [self.last_day, dates.last_day_before(self.package, self.since)] if self.since else [self.last_day]
        days = [day for edge in edges for day in (edge, dates.day_after(edge)) if limits[0].day <= day <= limits[1].day]
        days += [limit.day for limit in limits]
        others = [day for day in days if self.holds_in(dates.Era(day, day)) != self.holds_in(guess)]
        if not others:
            return None
        later = [day for day in others if day > guess.day]
        nearest = min(later) if later else max(others)
        return dates.Era(nearest, nearest)

    def why_off(self) -> str | None:
        if session.era is None:
            return f"needs {self._eras()}: set COMPATSHIM_ERA"
        if not (self.holds_in(session.era) or self.other_side(session.era, session.limits)):
            return f"{self.package} {session.era.version(self.package)} of the era {session.era} did not behave so"
        return None

    def trial_variables(self) -> dict[str, str]:
        return {"COMPATSHIM_ERA": self.last_day or EXAMPLE_ERA}

    def run_example(self) -> str:
        """The repr of the example's value, as old code if an era is set."""
        from importlib import import_module

        from .compiler import compile_text

        *statements, last = self.example.strip().splitlines()
        code = compile_text("\n".join([*statements, f"result = {last}"]), f"<example of {self.id}>")
        words = set("".join(it if it.isalnum() else " " for it in self.example).split())
        try:
            names = {name: import_module(module) for name, module in EXAMPLE_IMPORTS.items() if name in words}
        except ModuleNotFoundError as missing:
            raise Unavailable(f"{missing.name} is not installed") from None
        names["__name__"] = "__main__"  # type: ignore[assignment]
        exec(code, names)
        return repr(names["result"])

    def _eras(self) -> str:
        return f"an era up to {self.last_day}" if self.last_day else "an era"

    def _reproduce(self) -> None:
        found = self.run_example()
        assert found == self.old_value, f"the example gives {found}, and gave {self.old_value}"

    def _put_in_force(self, changes: Changes, module: Any) -> None:
        doubt = None
        if session.era is not None and (other := self.other_side(session.era, session.limits)):
            from .doubt import Doubt

            doubt = Doubt(self, other)
        for rule in self.rules:
            changes.after_import(rule.module, partial(self._enter, changes, rule, doubt))
        if self._apply_wrappers and (doubt is None or doubt.guess_is_old or not self._apply_in_doubt):
            self._apply_wrappers(changes, module)
        if doubt and self._apply_in_doubt:
            self._apply_in_doubt(changes, module, doubt)

    def _enter(self, changes: Changes, rule: Rule, doubt: Any, module: Any) -> None:
        Deferred.resolve_all()
        for table, key, owner in rule.entries(module):
            if doubt is None:
                enter(changes, table, key, runtime.RuleInForce(self.id, rule.action, owner))
            else:
                for place in doubt.entries(rule.action, table, key, owner):
                    enter(changes, *place)


def enter(changes: Changes, table: runtime.Table, key: str, entry: runtime.RuleInForce, first: bool = False) -> None:
    """Put a rule in force, after the others at that place or before them, until the changes are undone."""
    others = table.get(key, ())
    table[key] = (entry, *others) if first else (*others, entry)
    changes.on_undo(partial(_withdraw, table, key, entry))


def _withdraw(table: runtime.Table, key: str, entry: runtime.RuleInForce) -> None:
    table[key] = tuple(other for other in table[key] if other is not entry)


def _release_notes(package: str, version: str) -> str:
    full = ".".join(map(str, dates.numbers(version)))
    return {
        "torch": f"https://github.com/pytorch/pytorch/releases/tag/v{full}",
        "torchvision": f"https://github.com/pytorch/vision/releases/tag/v{full}",
        "torch_geometric": f"https://github.com/pyg-team/pytorch_geometric/releases/tag/{full}",
        "numpy": f"https://numpy.org/doc/stable/release/{full}-notes.html",
        "scipy": f"https://docs.scipy.org/doc/scipy/release/{full}-notes.html",
        "pandas": f"https://pandas.pydata.org/docs/whatsnew/v{full}.html",
        "PIL": f"https://pillow.readthedocs.io/en/stable/releasenotes/{full}.html",
        "python": f"https://docs.python.org/3/whatsnew/{version}.html",
    }[package]
