"""Reads from a code object what surrounds one instruction: the call that it makes, and the `try` blocks around it.

Bytecode, because source is not there for `-c`, `exec` or a compiled-only install, and may have changed since.
tests/engine/test_caller.py holds every form that is read here, and runs on each supported Python.
"""

from __future__ import annotations

import dis
import sys
from bisect import bisect_right
from types import CodeType
from typing import Iterator, NamedTuple

_NAME_LOADS = ("LOAD_NAME", "LOAD_GLOBAL", "LOAD_FAST", "LOAD_DEREF", "LOAD_ATTR", "LOAD_METHOD")
_ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD")
_CALLS = ("CALL", "CALL_FUNCTION", "CALL_METHOD", "CALL_KW", "CALL_FUNCTION_KW", "CALL_FUNCTION_EX")
_BEFORE_A_CLAUSE = ("PUSH_EXC_INFO", "DUP_TOP", "NOP", "EXTENDED_ARG")
_ALWAYS_JUMPS = ("JUMP_FORWARD", "JUMP_ABSOLUTE", "JUMP_BACKWARD", "JUMP_BACKWARD_NO_INTERRUPT")
_EXITS = ("exit", "quit", "_exit", "abort")
_SWALLOWING_MANAGERS = {"suppress", "raises", "assertRaises", "assertRaisesRegex"}


class Work(NamedTuple):
    """What a stretch of instructions does."""

    statements: int = 0
    calls: int = 0
    reads: frozenset[str] = frozenset()
    assigns: frozenset[str] = frozenset()
    #: The last part of each called name: "load" for `torch.load(...)`.
    called: frozenset[str] = frozenset()
    #: The names that it sets to a constant, as in `result = None`.
    blanks: frozenset[str] = frozenset()


class Clause(NamedTuple):
    """An `except` clause, or a `with suppress(...)`."""

    #: The names in its exception list; a bare `except` has BaseException.
    catches: frozenset[str]
    work: Work = Work()
    #: False if every way through it raises or exits.
    carries_on: bool = True
    #: It reads the exception, or counts the failure.
    takes_note: bool = False
    returns_a_value: bool = False
    #: A loop goes on to its next round straight after it.
    continues: bool = False


class Code:
    def __init__(self, code: CodeType) -> None:
        bytecode = dis.Bytecode(code)
        self.instructions = list(bytecode)
        self._offsets = [instruction.offset for instruction in self.instructions]
        self._line_starts = list(dis.findlinestarts(code))
        # Up to Python 3.10 an instruction opens each protected stretch. Later there is a table.
        if sys.version_info >= (3, 11):
            self._stretches = [(it.start, it.end, it.target) for it in bytecode.exception_entries]  # type: ignore[attr-defined,unused-ignore]
        else:
            openers = [it for it in self.instructions if it.opname in ("SETUP_FINALLY", "SETUP_WITH")]
            self._stretches = [(it.offset + 2, it.argval, it.argval) for it in reversed(openers)]

    def index(self, offset: int) -> int:
        """A frame's offset may point into the cache that follows an instruction."""
        return bisect_right(self._offsets, offset) - 1

    def operation(self, offset: int) -> str:
        return self.instructions[self.index(offset)].opname

    def call_at(self, offset: int) -> tuple[str, int]:
        """The plain name that the instruction calls, and its number of arguments; ("", 0) for anything else."""
        end = self.index(offset)
        if self.instructions[end].opname == "PRECALL":
            end += 1
        if self.instructions[end].opname not in _CALLS:
            return "", 0
        start = self._start_of_call(end)
        names = [it.argval for it in self.instructions[start:end] if it.opname.startswith(_NAME_LOADS)]
        names = [name for name in names if name != "builtins"]
        return (names[0] if names else ""), self.instructions[end].arg or 0

    def use_of_result(self, offset: int) -> str:
        """What takes the instruction's result straight away: ".name", "name()", "[]" as an index, or else ""."""
        at = self.index(offset)
        at += self.instructions[at].opname == "PRECALL"
        height = 1  # Of the stack, counted from that result.
        for later, instruction in enumerate(self.instructions[at + 1 :], at + 1):
            name = instruction.opname
            if height == 1 and name in _ATTRIBUTE_LOADS:
                return f".{instruction.argval}"
            if height == 1 and (name in ("BINARY_SUBSCR", "STORE_SUBSCR") or instruction.argrepr == "[]"):
                return "[]"
            height += _stack_effect(instruction)
            if height <= 1 and name in ("PRECALL", *_CALLS):
                return f"{self._callee(later + (name == 'PRECALL'))}()"
            if "JUMP" in name or (height <= 1 and name not in ("KW_NAMES", "EXTENDED_ARG")):
                break
        return ""

    def _start_of_call(self, end: int) -> int:
        """Going backwards, the call's expression starts where it all adds up to one value on the stack."""
        start, values = end + 1, 0
        while values < 1 and start > 0:
            start -= 1
            values += _stack_effect(self.instructions[start])
        return start

    def _callee(self, end: int) -> str:
        """The last name that the call at this index loads before its arguments."""
        name, height = "", 0
        expression = self.instructions[self._start_of_call(end) : end]
        # Before Python 3.11 only a method takes two places on the stack.
        places = 2 if sys.version_info >= (3, 11) or self.instructions[end].opname == "CALL_METHOD" else 1
        for instruction in expression:
            height += _stack_effect(instruction)
            if height <= places and instruction.opname.startswith(_NAME_LOADS):
                name = _names(instruction)[-1]
        return name

    def _work(self, instructions: list[dis.Instruction]) -> Work:
        calls = [self.index(it.offset) for it in instructions if it.opname in _CALLS]
        return _work(instructions)._replace(called=frozenset(map(self._callee, calls)))

    def try_blocks(self, offset: int) -> Iterator[tuple[Work, list[Clause]]]:
        """The body and the clauses of each block around the instruction, innermost first."""
        for handler in self._handlers(offset):
            if clauses := list(self._clauses(handler)):
                protected = [it for it in self.instructions if handler in self._handlers(it.offset)]
                yield self._work(protected), clauses

    def _handlers(self, offset: int) -> list[int]:
        covering = [handler for start, end, handler in self._stretches if start <= offset < end]
        if covering and sys.version_info >= (3, 11):  # The table names only the innermost one.
            return covering + self._handlers(covering[0])
        return covering

    def _clauses(self, offset: int) -> Iterator[Clause]:
        at = self.index(offset)
        while True:
            while self.instructions[at].opname in _BEFORE_A_CLAUSE:
                at += 1
            if self.instructions[at].opname.startswith("WITH_"):
                yield from self._swallowing_manager(offset)
                return
            if self.instructions[at].opname == "POP_TOP":
                yield self._clause(frozenset(["BaseException"]), at)
                return
            start = at
            while self.instructions[at].opname.startswith((*_NAME_LOADS, "BUILD_TUPLE", "EXTENDED_ARG")):
                at += 1
            test = self.instructions[at]
            if not (test.opname.endswith("EXC_MATCH") or test.argval == "exception match"):
                return  # A `finally`, or the end of the clauses.
            catches = _work(self.instructions[start:at]).reads
            while self.instructions[at].opcode not in (*dis.hasjrel, *dis.hasjabs):
                at += 1
            yield self._clause(catches, at + 1)
            at = self.index(self.instructions[at].argval)

    def _clause(self, catches: frozenset[str], start: int) -> Clause:
        """Follows every way through the clause, up to the instruction that ends the exception."""
        seen: set[int] = set()
        pending, ends = [start], []
        while pending:
            at = pending.pop()
            if at in seen or at >= len(self.instructions):
                continue
            seen.add(at)
            instruction = self.instructions[at]
            exits = instruction.opname.startswith(_NAME_LOADS) and instruction.argval in _EXITS
            if instruction.opname == "POP_EXCEPT":
                ends.append(at)
            elif not (exits or instruction.opname in ("RAISE_VARARGS", "RERAISE")):
                if instruction.opname.startswith(("JUMP", "POP_JUMP", "FOR_ITER")):
                    pending.append(self.index(instruction.argval))
                if instruction.opname not in _ALWAYS_JUMPS:
                    pending.append(at + 1)
        inside = [self.instructions[at] for at in sorted(seen)]
        first = next(it for it in inside if it.opname not in ("POP_TOP", "NOT_TAKEN", "EXTENDED_ARG"))
        variable = _names(first)[:1] if first.opname.startswith("STORE_") else ()  # `as error`
        work = self._work(inside)
        counts = any(it.opname == "INPLACE_ADD" or it.argrepr == "+=" for it in inside)
        return Clause(
            catches,
            work._replace(assigns=work.assigns.difference(variable)),
            carries_on=bool(ends),
            takes_note=counts or not work.reads.isdisjoint(variable),
            returns_a_value=any(it.opname in ("SWAP", "ROT_FOUR") for it in inside),
            continues=any(self._jumps_back(end) for end in ends),
        )

    def _jumps_back(self, end_of_clause: int) -> bool:
        following = (it for it in self.instructions[end_of_clause + 1 :] if it.opname != "EXTENDED_ARG")
        instruction = next(following)
        return instruction.opname in _ALWAYS_JUMPS and instruction.argval < instruction.offset

    def _swallowing_manager(self, handler: int) -> Iterator[Clause]:
        if sys.version_info < (3, 11):
            handler = next(start for start, _, target in self._stretches if target == handler) - 2
        names = _work([it for it in self.instructions if self._line(it.offset) == self._line(handler)]).reads
        if not _SWALLOWING_MANAGERS.isdisjoint(names):
            yield Clause(names)

    def _line(self, offset: int) -> int | None:
        earlier = [line for start, line in self._line_starts if start <= offset]
        return earlier[-1] if earlier else None


def _stack_effect(instruction: dis.Instruction) -> int:
    return dis.stack_effect(instruction.opcode, instruction.arg, jump=False)


def _names(instruction: dis.Instruction) -> tuple[str, ...]:
    """Since Python 3.13 one instruction may name two variables."""
    return instruction.argval if isinstance(instruction.argval, tuple) else (instruction.argval,)


def _work(instructions: list[dis.Instruction]) -> Work:
    reads: set[str] = set()
    assigns: set[str] = set()
    blanks: set[str] = set()
    statements = calls = 0
    in_statement = False
    name = ""
    for instruction in instructions:
        previous, name = name, instruction.opname
        if name.startswith("STORE_") and isinstance(instruction.argval, (str, tuple)):
            assigns.add(_names(instruction)[0])
            if previous in ("LOAD_CONST", "LOAD_SMALL_INT", "LOAD_COMMON_CONSTANT"):
                blanks.add(_names(instruction)[0])
            reads.update(_names(instruction)[1:] if "LOAD" in name else ())
        elif name.startswith(_NAME_LOADS):
            reads.update(_names(instruction))
        if name in _CALLS:
            calls += 1
            statements += not in_statement  # Only statements that call something are counted.
            in_statement = True
        elif name.startswith(("STORE_", "POP_TOP", "POP_JUMP")):
            in_statement = False
    return Work(statements, calls, frozenset(reads), frozenset(assigns), blanks=frozenset(blanks))
