"""An era is a day, which stands for the releases that were the newest then.

Days are ISO strings, which sort as dates do; `datetime` is too dear to import at start-up.
"""

from __future__ import annotations

import time

from .release_days import DAYS

FORMS = "An era is a year (2020), a month (2020-03), a day (2020-03-17) or a release of torch (torch-1.4)."

#: (version, day) for each package, oldest first.
RELEASES = {
    package: [(entry.partition("=")[0], entry.partition("=")[2]) for entry in text.split()]
    for package, text in DAYS.items()
}
OLDEST_TORCH, FIRST_DAY = RELEASES["torch"][0]
#: The releases before that one which changed a behaviour. The index no longer has them.
EARLY_TORCH = [("0.4.0", "2018-04-24"), ("0.4.1", "2018-07-26")]


class Era:
    """`text` is the era as the user wrote it. `too_early`: it lies before the oldest release.

    Such an era has that release's `day`. Its `stated_day` decides which of the earlier behaviours it gets besides.
    """

    def __init__(self, text: str, day: str) -> None:
        self.text = text
        self.too_early = day < FIRST_DAY
        self.stated_day, self.day = day, max(day, FIRST_DAY)
        self._is_before: dict[tuple[str, str], bool] = {}  # Behaviours ask at every call.

    def version(self, package: str) -> str:
        """The newest release of the package on that day."""
        releases = RELEASES[package]
        return next((version for version, day in reversed(releases) if day <= self.day), releases[0][0])

    def is_before(self, package: str, version: str) -> bool:
        """Tell whether that release had yet to come."""
        if (package, version) not in self._is_before:
            self._is_before[package, version] = numbers(self.version(package)) < numbers(version)
        return self._is_before[package, version]

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Era {self.text}: torch {self.version('torch')}>"


def parse_era(text: str) -> Era:
    """The era that `text` names; a year, a month or a release stands for its last day.

    Raises a ValueError that shows the accepted forms.
    """
    word = str(text).strip().lower()
    day = _last_day_of_release(word[len("torch-") :]) if word.startswith("torch-") else _last_day_of_period(word)
    if day is None:
        raise ValueError(f"{text!r} is not an era. {FORMS}")
    return Era(word, day)


def parse_limits(days: list[str]) -> tuple[Era, Era] | None:
    """Give the eras of the first and the last day, or None for no days. Raises a ValueError for anything else."""
    if not days:
        return None
    if len(days) != 2 or days[0] > days[1] or not all(map(_is_a_day, days)):
        raise ValueError(f'"era_limits" must be a first and a last day, such as 2019-05-01, and not {days}.')
    return Era(days[0], days[0]), Era(days[1], days[1])


def day_after(iso: str) -> str:
    year, month, day = map(int, iso.split("-"))
    if day < _days_in(year, month):
        return _iso(year, month, day + 1)
    return _iso(year, month + 1, 1) if month < 12 else _iso(year + 1, 1, 1)


def _is_a_day(text: str) -> bool:
    parts = text.split("-")
    return [len(part) for part in parts] == [4, 2, 2] and all(map(_is_number, parts))


def numbers(version: str) -> tuple[int, ...]:
    """(1, 4, 0) for both 1.4 and 1.4.0."""
    return (*map(int, version.split(".")), 0, 0)[:3]


def last_day_before(package: str, version: str) -> str:
    """The last day on which that release was still to come."""
    releases = [*EARLY_TORCH, *RELEASES[package]] if package == "torch" else RELEASES[package]
    days = [day for known, day in releases if numbers(known) >= numbers(version)]
    return _day_before(days[0]) if days else _today()


def _last_day_of_release(version: str) -> str | None:
    parts = version.split(".")
    if len(parts) not in (2, 3) or not all(map(_is_number, parts)):
        return None
    if numbers(version) < numbers(OLDEST_TORCH):
        later = [known for known, _ in EARLY_TORCH if numbers(known)[: len(parts)] > numbers(version)[: len(parts)]]
        return last_day_before("torch", later[0] if later else OLDEST_TORCH)
    releases = RELEASES["torch"]
    matching = [i for i, (known, _) in enumerate(releases) if f"{known}.".startswith(f"{version}.")]
    if not matching:
        known = f"The known releases go from {OLDEST_TORCH} to {releases[-1][0]}."
        raise ValueError(f"torch {version} is unknown or lies in the future. {known} {FORMS}")
    following = releases[matching[-1] + 1 :]
    return _day_before(following[0][1]) if following else max(_today(), releases[-1][1])


def _last_day_of_period(word: str) -> str | None:
    parts = word.split("-")
    if len(parts) > 3 or not all(map(_is_number, parts)) or len(parts[0]) != 4:
        return None
    year, month, day = (*map(int, parts), 1, 1)[:3]
    if year < 1990 or not 1 <= month <= 12 or not 1 <= day <= _days_in(year, month):
        return None
    if _iso(year, month, day) > _today():
        raise ValueError(f"the era {word} lies in the future. {FORMS}")
    last_month = month if len(parts) > 1 else 12
    return min(_iso(year, last_month, day if len(parts) > 2 else _days_in(year, last_month)), _today())


def _is_number(word: str) -> bool:
    return word.isascii() and word.isdigit()


def _days_in(year: int, month: int) -> int:
    if month == 2:
        return 29 if year % 4 == 0 else 28
    return 30 if month in (4, 6, 9, 11) else 31


def _day_before(iso: str) -> str:
    year, month, day = map(int, iso.split("-"))
    if day > 1:
        return _iso(year, month, day - 1)
    return _iso(year, month - 1, _days_in(year, month - 1)) if month > 1 else _iso(year - 1, 12, 31)


def _iso(year: int, month: int, day: int) -> str:
    return f"{year:04}-{month:02}-{day:02}"


def _today() -> str:
    return time.strftime("%Y-%m-%d")
