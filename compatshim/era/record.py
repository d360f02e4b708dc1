"""Reads an environment's record of the code that was present at `setup`. `snapshot` writes it.

The folder `compatshim-old-code` holds two JSON files, both of format 1:

index.json       "project": its folder; "files": a digest by path in the project; "distributions": for each name its
                 "metadata" folder and its "paths", relative to the environment; "id": changes with the files.
statements.json  "files": the fingerprints of each file's statements, or null if it could not be parsed;
                 "units": one fingerprint for each function, class and notebook cell.
"""

from __future__ import annotations

import json
import os
from zlib import adler32, crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FOLDER = "compatshim-old-code"
INDEX, STATEMENTS = "index.json", "statements.json"
FORMAT = 1


def digest(content: bytes) -> str:
    """Identify a file's content. hashlib would take longer to import than the rest of start-up."""
    return f"{len(content):x}-{crc32(content):08x}{adler32(content):08x}"


def canonical(name: str) -> str:
    """Spell a distribution's name as the record does."""
    return name.lower().replace("_", "-").replace(".", "-")


def read(environment: str, name: str) -> dict[str, Any]:
    """Give the contents of one of the two files. Raises a ValueError that names it if it cannot be used."""
    path = os.path.join(environment, FOLDER, name)
    try:
        with open(path, "rb") as file:
            contents = json.load(file)
        if not isinstance(contents, dict) or contents.get("format") != FORMAT:
            raise ValueError(f"it does not have format {FORMAT}")
    except (OSError, ValueError) as error:
        raise ValueError(
            f"{path}, which tells old code from new, cannot be read: {error}. Restore it, or remove its folder "
            "so that the whole project counts as old."
        ) from None
    return contents


def exists(environment: str) -> bool:
    return os.path.exists(os.path.join(environment, FOLDER, INDEX))
