"""A script that starts a command in a private view of the user's folders, in which no write reaches the disk's files.

It mounts Linux's overlay file system, which guards against shell commands and compiled code too. Many containers and
some distributions forbid that. The recorder's files.py is told what was mounted, and guards the rest.
"""

from __future__ import annotations

import ctypes
import json
import os
import re
import signal
import sys
from pathlib import Path

_CLONE_NEWNS, _CLONE_NEWUSER = 0x20000, 0x10000000
_MS_BIND, _MS_REC, _MS_SLAVE = 0x1000, 0x4000, 0x80000


def mount_overlays(scratch: Path, protected: list[Path], unprotected: list[Path]) -> list[Path]:
    """Covers as much around each protected folder as one mount can, and returns the folders that it has covered."""
    libc = ctypes.CDLL(None)

    def mount(source: object, target: object, kind: bytes | None, flags: int, options: bytes | None = None) -> bool:
        return libc.mount(os.fsencode(str(source)), os.fsencode(str(target)), kind, ctypes.c_ulong(flags), options) == 0

    if not (_enter_own_namespace(libc) and mount("none", "/", None, _MS_REC | _MS_SLAVE)):
        return []
    kept_open = {folder: _held(folder) for folder in unprotected if folder.is_dir()}
    mount_points = _mount_points()
    covered: list[Path] = []
    for number, goal in enumerate(protected):
        for folder in reversed([goal, *goal.parents]):
            if any(folder == it or it in folder.parents for it in covered):
                break
            if any(folder in it.parents for it in [*mount_points, *covered]):  # An overlay would hide that mount.
                continue
            upper, work = (kept_open[scratch] / f"{name}-{number}-{len(folder.parts)}" for name in ("upper", "work"))
            # Made now, as the kernel cannot copy a folder whose owner this namespace does not know.
            (upper / goal.relative_to(folder)).mkdir(parents=True)
            upper.chmod(folder.stat().st_mode | 0o700)
            work.mkdir()
            options = f"lowerdir={_held(folder)},upperdir={upper},workdir={work},userxattr"
            if mount("overlay", folder, b"overlay", 0, options.encode()):
                covered.append(folder)
                for inner, held in kept_open.items():
                    if folder in inner.parents and not mount(held, inner, None, _MS_BIND):
                        raise OSError(f"{inner} could not be mounted")
    return covered


def _enter_own_namespace(libc: ctypes.CDLL) -> bool:
    if libc.unshare(_CLONE_NEWNS) == 0:
        return True
    user, group = os.getuid(), os.getgid()
    # Tried in a child first: some systems give a namespace with no rights in it, and there is no way back.
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0 and _enter_as_user(libc, user, group)
    os._exit(0 if _enter_as_user(libc, user, group) else 1)


def _enter_as_user(libc: ctypes.CDLL, user: int, group: int) -> bool:
    if libc.unshare(_CLONE_NEWUSER) != 0:
        return False
    try:
        for name, text in {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}.items():
            Path("/proc/self", name).write_text(text)
    except OSError:
        return False
    return libc.unshare(_CLONE_NEWNS) == 0


def _held(folder: Path) -> Path:
    """A name for the folder that later mounts do not hide, and that needs no quoting in a mount's options."""
    return Path(f"/proc/self/fd/{os.open(folder, os.O_PATH)}")  # type: ignore[attr-defined,unused-ignore]


def _mount_points() -> list[Path]:
    fields = [line.split()[4] for line in Path("/proc/self/mountinfo").read_bytes().splitlines()]
    return [Path(os.fsdecode(re.sub(rb"\\(\d{3})", lambda it: bytes([int(it[1], 8)]), field))) for field in fields]


def main(scratch: Path, command: list[str]) -> None:
    plan = json.loads((scratch / "plan.json").read_text())
    working_folder = os.getcwd()
    covered = mount_overlays(scratch, list(map(Path, plan["mount"])), list(map(Path, plan["unprotected"])))
    (scratch / "mounted.json").write_text(json.dumps(list(map(str, covered))))
    os.chdir(working_folder)  # Into the overlay.
    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execvp(command[0], command)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
