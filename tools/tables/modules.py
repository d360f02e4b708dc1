"""Rewrites compatshim/patches/modules.txt from the lists of files in the distributions' own wheels.

    python -m tools.tables.modules

Only the end of each wheel is downloaded. A distribution without a wheel keeps its line.
"""

from __future__ import annotations

import io
import json
import sys
import urllib.request
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urljoin

TABLE = Path(__file__).parents[2] / "compatshim/patches/modules.txt"
INDEX = "https://pypi.org/simple/"
#: Wheels ship these by accident, and projects have modules of their own under such names.
STRAYS = set(
    """
    app apps assets bench benchmark benchmarks bin build cli common config configs core data demo doc docs eval example
    examples experiments lib main model models notebooks sample samples scripts setup src test testing tests third_party
    crf op_builder py recipes robustbench tools train training tutorials util utils version yapftests
    """.split()
)


class RemoteFile(io.RawIOBase):
    def __init__(self, address: str, size: int) -> None:
        self.address, self.size, self.position = address, size, 0

    def seek(self, offset: int, whence: int = 0) -> int:
        self.position = max(0, (0, self.position, self.size)[whence] + offset)
        return self.position

    def read(self, count: int = -1) -> bytes:
        end = self.size if count < 0 else min(self.size, self.position + count)
        request = urllib.request.Request(self.address, headers={"Range": f"bytes={self.position}-{end - 1}"})
        self.position = end
        with urllib.request.urlopen(request, timeout=120) as response:
            return response.read()


def files_in_newest_wheel(name: str) -> list[str]:
    request = urllib.request.Request(f"{INDEX}{name}/", headers={"Accept": "application/vnd.pypi.simple.v1+json"})
    with urllib.request.urlopen(request, timeout=120) as response:
        files = json.load(response)["files"]
    wheels = [it for it in files if it["filename"].endswith(("-any.whl", "_x86_64.whl")) and not it.get("yanked")]
    if not wheels:
        return []
    newest = max(wheels, key=lambda it: it["upload-time"])
    return zipfile.ZipFile(RemoteFile(urljoin(request.full_url, newest["url"]), newest["size"])).namelist()


def modules_among(files: list[str]) -> set[str]:
    """Returns the outermost packages and modules. A namespace such as `google` belongs to no one distribution."""
    modules = set()
    for file in files:
        parts = file.split("/")
        if parts[-1] == "__init__.py" and (len(parts) == 2 or (len(parts) == 3 and parts[0] in ("google", "ruamel"))):
            modules.add(".".join(parts[:-1]))
        elif len(parts) == 1 and file.endswith((".py", ".so")):
            modules.add(file.partition(".")[0])
    unusable = {it for it in modules if it.startswith("_") or not it.replace(".", "").isidentifier()}
    return modules - unusable - STRAYS - sys.stdlib_module_names


def main() -> None:
    heading, *lines = TABLE.read_text().splitlines()
    table = {line.split()[0]: line.split()[1:] for line in sorted(lines)}
    taken = {module for modules in table.values() for module in modules}
    with ThreadPoolExecutor(4) as pool:
        for name, files in zip(table, pool.map(files_in_newest_wheel, table)):
            # A listed module stays, since an old release may have had it, and no second distribution can claim it.
            new = modules_among(files) - taken
            table[name] += sorted(new)
            taken |= new
    TABLE.write_text("\n".join([heading, *(" ".join([name, *table[name]]) for name in table)]) + "\n")


if __name__ == "__main__":
    main()
