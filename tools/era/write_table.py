"""Writes the tables of behaviours at the end of docs/eras.md, from the declarations. `--print` only prints them."""

import itertools
import sys
from pathlib import Path

from compatshim.era.compiler import behaviours

PAGE = Path(__file__).resolve().parents[2] / "docs" / "eras.md"
MARK = "<!-- Generated from here on. Edit the declarations, then run: python tools/era/write_table.py -->\n"
TITLES = {
    "torch": "torch",
    "torchvision": "torchvision",
    "torch_geometric": "PyG",
    "numpy": "NumPy",
    "scipy": "SciPy",
    "pandas": "pandas",
    "PIL": "Pillow",
    "sklearn": "scikit-learn",
    "skimage": "scikit-image",
    "python": "Python",
}


def tables():
    order = list(TITLES)
    declared = sorted(behaviours(), key=lambda it: (order.index(it.package), it.last_day or "9999", it.id))
    for package, group in itertools.groupby(declared, key=lambda it: it.package):
        yield f"\n### {TITLES[package]}\n\n| Id | Changed in | Last day | Under the era |\n| --- | --- | --- | --- |\n"
        for behaviour in group:
            then = behaviour.then.replace("|", "\\|")
            yield f"| `{behaviour.id}` | {behaviour.changed} | {behaviour.last_day} | {then} |\n"


if __name__ == "__main__":
    text = "".join(tables())
    if sys.argv[1:] == ["--print"]:
        print(text, end="")
    else:
        PAGE.write_text(PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK + text, encoding="utf-8")
