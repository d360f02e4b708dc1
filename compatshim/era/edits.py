"""Which lines of a file have been written since `setup`."""

from __future__ import annotations

from zlib import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Iterable


class Edits:
    """The lines that have today's meaning, in a file that holds old code or may do so.

    new       all of those lines
    compared  those that are part of an old file, or that read like an old line. They warn if that changes a value.
    replaced  those that stand where old lines stood. What they make, such as an optimizer, keeps the era.
    """

    def __init__(self, new: Iterable[int] = (), compared: Iterable[int] = (), replaced: Iterable[int] = ()) -> None:
        self.new, self.compared, self.replaced = frozenset(new), frozenset(compared), frozenset(replaced)
        #: For the header of cached bytecode.
        self.key = f"{crc32(str(self.as_lists()).encode()):08x}"

    def as_lists(self) -> list[list[int]]:
        """Give the constructor's arguments, for a cache."""
        return [sorted(self.new), sorted(self.compared), sorted(self.replaced)]

    def acts_as_old(self, line: int) -> bool:
        """Tell whether a library that is called from this line works for old code."""
        return line not in self.new or line in self.replaced


#: For a file that is old from its first line to its last.
UNEDITED = Edits()
