"""A view of the file system in which every change goes to a scratch folder.

All that it knows is on disk, so the processes of one run share the view.
"""

import errno
import hashlib
import os
import shutil
from typing import List, Sequence


class Overlay:
    """Takes real, absolute paths. The caller sees to it that `os` works on the true file system meanwhile."""

    def __init__(self, written: str, hidden: str, unprotected: Sequence[str]) -> None:
        #: Holds what the program has written, each file under its whole path.
        self.written = written
        #: Holds a mark for each path that the program has deleted.
        self.hidden = hidden
        self.unprotected = tuple(os.path.join(folder, "") for folder in unprotected)

    def protects(self, path: str) -> bool:
        return not os.path.join(path, "").startswith(self.unprotected)

    def is_in_use(self) -> bool:
        return os.path.exists(self.written)

    def copy_of(self, path: str) -> str:
        drive, rest = os.path.splitdrive(path)
        return os.path.normpath(os.path.join(self.written, drive.replace(":", "").strip("\\"), rest.lstrip(os.sep)))

    def original_of(self, path: str) -> str:
        """The inverse of `copy_of`. Any other path is returned as it is."""
        if not path.startswith(self.written + os.sep):
            return path
        rest = path[len(self.written) :]
        return rest[1] + ":" + rest[2:] if os.name == "nt" else rest

    def to_read(self, path: str) -> str:
        copy = self.copy_of(path)
        if self._is_hidden(path):
            return copy
        is_only_a_parent = os.path.isdir(copy) and os.path.isdir(path)
        return copy if os.path.lexists(copy) and not is_only_a_parent else path

    def to_write(self, path: str, keep_content: bool) -> str:
        parent = os.path.dirname(path)
        if not os.path.isdir(self.to_read(parent)):
            raise error(errno.ENOENT, path)
        copy = self.copy_of(path)
        os.makedirs(self.copy_of(parent), exist_ok=True)
        if self.to_read(path) == path and os.path.lexists(path):
            if os.path.isdir(path) and not os.path.islink(path):
                os.makedirs(copy, exist_ok=True)
            elif keep_content:
                shutil.copy2(path, copy, follow_symlinks=False)
            else:
                open(copy, "wb").close()
        return copy

    def to_write_whole(self, path: str) -> str:
        """Like `to_write`, but a folder is copied with all that it holds."""
        copy = self.to_write(path, keep_content=True)
        if os.path.isdir(copy) and not os.path.islink(copy):
            for name in self.names_in(path):
                self.to_write_whole(os.path.join(path, name))
        return copy

    def names_in(self, folder: str) -> List[str]:
        """Keeps the order of the true listing, on which a data set's order may depend."""
        shown, copy = self.to_read(folder), self.copy_of(folder)
        names = os.listdir(shown)
        if shown == copy or not os.path.isdir(copy):
            return names
        names = [name for name in names if os.path.lexists(self.to_read(os.path.join(folder, name)))]
        return names + sorted(set(os.listdir(copy)).difference(names))

    def hide(self, path: str) -> None:
        copy = self.to_write(path, keep_content=False)
        if os.path.lexists(path):
            open(self._mark(path), "wb").close()
        if os.path.isdir(copy) and not os.path.islink(copy):
            shutil.rmtree(copy)
        elif os.path.lexists(copy):
            os.remove(copy)

    def _mark(self, path: str) -> str:
        return os.path.join(self.hidden, hashlib.sha256(os.fsencode(path)).hexdigest())

    def _is_hidden(self, path: str) -> bool:
        while not os.path.exists(self._mark(path)):
            if path == os.path.dirname(path):
                return False
            path = os.path.dirname(path)
        return True


def error(number: int, path: str) -> OSError:
    return OSError(number, os.strerror(number), path)
