"""Removed matplotlib functions and methods."""

from __future__ import annotations

from typing import Any

import matplotlib
import numpy as np


def canvas_rgb(self: Any) -> bytes:
    return np.asarray(self.buffer_rgba())[..., :3].tobytes()


def get_window_title(self: Any) -> str | None:
    return self.manager.get_window_title() if self.manager else None


def set_window_title(self: Any, title: str) -> None:
    if self.manager:
        self.manager.set_window_title(title)


def get_cmap(name: Any = None, lut: int | None = None) -> Any:
    colours = matplotlib.colormaps.get_cmap(name)
    return colours if lut is None or colours is name else colours.resampled(lut)


def register_cmap(name: str | None = None, cmap: Any = None, *, override_builtin: bool = False) -> None:
    """A name of the user's own could be registered again."""
    is_builtin = (name or cmap.name) in matplotlib.colormaps._builtin_cmaps
    matplotlib.colormaps.register(cmap, name=name, force=override_builtin or not is_builtin)


def normpdf(x: Any, mu: float, sigma: float) -> Any:
    return np.exp(-(((x - mu) / sigma) ** 2) / 2) / (sigma * np.sqrt(2 * np.pi))


def axes_plot_date(
    self: Any, x: Any, y: Any, fmt: str = "o", tz: Any = None, xdate: bool = True, ydate: bool = False, **style: Any
) -> Any:
    if xdate:
        self.xaxis_date(tz)
    if ydate:
        self.yaxis_date(tz)
    return self.plot(x, y, fmt, **style)


def plot_date(*args: Any, **kwargs: Any) -> Any:
    from matplotlib import pyplot

    return axes_plot_date(pyplot.gca(), *args, **kwargs)


def pop_artist(self: Any, index: int = -1) -> Any:
    artist = self[index]
    artist.remove()
    return artist


def remove_artist(self: Any, artist: Any) -> None:
    pop_artist(self, self.index(artist))


def clear_artists(self: Any) -> None:
    for artist in list(self):
        artist.remove()


def is_first_col(self: Any) -> bool:
    return self.get_subplotspec().is_first_col()


def is_first_row(self: Any) -> bool:
    return self.get_subplotspec().is_first_row()


def is_last_col(self: Any) -> bool:
    return self.get_subplotspec().is_last_col()


def is_last_row(self: Any) -> bool:
    return self.get_subplotspec().is_last_row()
