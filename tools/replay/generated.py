"""Expands the templates of generated.txt into calls with seeded arguments. Runs on Python 3.6."""

import os
import random
import re
from pathlib import Path

from arguments import KINDS, LAYOUTS, pick

CALLS_PER_TEMPLATE = int(os.environ.get("CALLS_PER_TEMPLATE", "30"))
SIZES = {"a": [1, 2, 3, 4, 6], "b": [1, 2, 3, 5], "c": [2, 3, 4, 7], "d": [2, 4, 5], "n": [5, 9, 16, 17, 33, 70, 150]}
USUAL_SHAPES = ["a", "n", "ab", "ab", "an", "abc", "abcd"]
#: Braces with none inside. What is no placeholder is left as Python.
INNERMOST = re.compile(r"{([^{}]*)}")


def read_templates():
    """Returns the templates by the ids in the heading above them, and the named pieces of text."""
    templates, pieces, heading = {}, {}, ""
    for line in Path(__file__).with_name("generated.txt").read_text().splitlines():
        definition = re.fullmatch(r"(\w+) := (.*)", line)
        if definition:
            pieces[definition[1]] = definition[2]
        elif line.startswith("## "):
            heading = line[3:]
        elif line and not line.startswith("#"):
            templates.setdefault(heading, []).append(line)
    return templates, pieces


def expand(template, pieces, generator):
    def choose(values):
        return pick(generator.random(), values)  # Only `random()` gives the same numbers on every Python.

    sizes = {letter: choose(values) for letter, values in sorted(SIZES.items())}
    usual_shape = choose(USUAL_SHAPES)

    def filled(match):
        text = match[1]
        kind, _, letters = text.partition(":")
        if text in pieces:
            return pieces[text]
        if " ? " in text:
            return choose(text.split(" ? "))
        if text in sizes:
            return str(sizes[text])
        if kind not in KINDS:
            return f"\0{text}\1"
        shape = tuple(sizes.get(letter) or int(letter) for letter in (letters or usual_shape).strip("-"))
        return f"made({kind!r}, {choose(range(1000))}, {shape}, {choose(LAYOUTS)!r})"

    while INNERMOST.search(template):
        template = INNERMOST.sub(filled, template)
    return template.replace("\0", "{").replace("\1", "}")


def calls():
    """The text of every generated call."""
    templates, pieces = read_templates()
    for group in templates.values():
        for template in group:
            generator = random.Random(template)
            for _ in range(CALLS_PER_TEMPLATE):
                yield expand(template, pieces, generator)
