"""Ordinary Python in every form that the rewriter touches. It prints the same, rewritten or not."""

import dataclasses
import enum
import math
import traceback
import weakref
from fractions import Fraction

events = []


def note(value):
    events.append(value)
    return value


class Box:
    def __init__(self, value=1):
        self.value, self.__hidden = value, value

    def __iadd__(self, other):
        note("in place")
        return self

    def __radd__(self, other):
        return note("reflected")

    def __getitem__(self, index):
        return note(repr(index)) and 1

    def __setitem__(self, index, value):
        note((repr(index), value))

    def view(self, /, holder=0, name=0):
        self.__hidden /= 2
        return holder, name, self.__hidden


class Inner(Box):
    scale = 3
    scale *= 2
    table = [i * 2 / 4 for i in range(scale)]  # noqa: RUF012

    def view(self):
        return super().view(holder=1, name=2)


class Colour(enum.Enum):
    RED = 1 + len(events)


@dataclasses.dataclass
class Settings:
    rate: float = 1 / note(4)


def order_of_evaluation(box, rows):
    for i in range(2):
        note(box)[note(i) : note(i + 1), ...] += note(2)
        rows[note(i)][note(0)] = note(7) / note(2)
        rows[i][0] **= rows[0][0] - box.value * box[i]
        box += note(i) + box
    return rows


def mixed_numbers(values, start):
    total = start
    for i, value in enumerate(values):
        total += value * i / 3 - abs(value) % 2 + math.floor(value) + int(values[i]) // 2
        total = total if i < value < 9 else -total
    return total


def containers(items, text):
    same = items
    for _ in range(2):
        items += [len(items)]
        text += "%s %d" % (items, 1) + f"{items!r:>20}"  # noqa: UP031
    return same is items, text


def closures(count):
    step = 1

    def change():
        nonlocal step
        step = Fraction(1, 3)

    lazy = (step * i for i in range(count))
    change()
    return [(last := it / 2) for it in lazy], last, [[i * j for i in range(j)] for j in range(count)]


def variables(box):
    for _ in range(1):
        box.value = box.value * box.value
    return sorted(locals())


def releases_operands(holder):
    alive = weakref.ref(holder[0])
    for i in range(1):
        holder[i] = i + holder[i]
    return alive()


def generators(items):
    sent = 0
    while sent < 3:
        sent += (yield sent) * 2
    yield next(items, None)


def failure(rows):
    try:
        rows[5] = (rows
                   .copy()
                   .max(1))  # fmt: skip
    except AttributeError as error:
        return traceback.extract_tb(error.__traceback__)[0].lineno, str(error)


generator = generators(iter([]))
print(order_of_evaluation(Box(), [[1], [2]]), [it for it in events if not isinstance(it, Box)])
print(mixed_numbers([1, 2.5, Fraction(7, 2), True], 0), mixed_numbers([Fraction(1, 3)], Fraction(1)))
print(containers([], ""), closures(3), variables(Box()), releases_operands([Box()]), failure([]))
print(Inner().view(), Inner.table, sorted(vars(Inner)), list(Colour), Settings(), next(generator), generator.send(2))
print(sorted(set(globals()) - {"__era__"}))
