"""The little of 64-bit, little-endian ELF that is needed to judge a library before it is loaded, and to load it."""

from __future__ import annotations

import mmap
import os
import struct
from typing import Iterable, Iterator, Sequence

_MAGIC = b"\x7fELF\x02\x01"
_HEADER = struct.Struct("<16sHHIQQQIHHHHHH")
_SECTION = struct.Struct("<4xI16xQQI20x")  # type, offset, size, link
_SEGMENT = struct.Struct("<IIQQQQQQ")
_SYMBOL = struct.Struct("<I2xH16x")  # name, section
_ET_DYN = 3
_SHT_DYNSYM = 11
_PT_LOAD, _PT_DYNAMIC, _PT_GNU_STACK = 1, 2, 0x6474E551
_DT_NULL, _DT_NEEDED, _DT_STRTAB, _DT_SYMTAB, _DT_STRSZ = 0, 1, 5, 6, 10
_READ_WRITE = 6


def exports_any(library: str, symbols: Iterable[str]) -> bool:
    """Whether the file defines one of these in its dynamic symbol table. False for another kind of file."""
    with open(library, "rb") as file:
        if file.read(len(_MAGIC)) != _MAGIC:
            return False
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as image:
            header = _HEADER.unpack_from(image)
            sections = [_SECTION.unpack_from(image, header[6] + index * _SECTION.size) for index in range(header[12])]
            return any(
                _defines(image, table[1:3], sections[table[3]][1:3], symbol)
                for table in sections
                if table[0] == _SHT_DYNSYM
                for symbol in symbols
            )


def _defines(image: mmap.mmap, table: Sequence[int], names: Sequence[int], symbol: str) -> bool:
    # Two searches, because a loop over 130,000 symbols would slow every import of triton.
    return any(
        entry % _SYMBOL.size == 0 and _SYMBOL.unpack_from(image, table[0] + entry)[1] != 0
        for name in _offsets(image, symbol.encode() + b"\0", *names)
        for entry in _offsets(image, struct.pack("<I", name), *table)
    )


def _offsets(image: mmap.mmap, wanted: bytes, start: int, size: int) -> Iterator[int]:
    at = start - 1
    while (at := image.find(wanted, at + 1, start + size)) != -1:
        yield at - start


def library_needing(libraries: Sequence[str]) -> bytes:
    """A shared library with no code and no symbols, which depends on these, in this order."""
    with open(libraries[-1], "rb") as file:
        identity, _, machine, _, _, _, _, flags, *_ = _HEADER.unpack(file.read(_HEADER.size))
    symbols_at = _HEADER.size + 3 * _SEGMENT.size
    dynamic_at = symbols_at + _SYMBOL.size
    dynamic_size = 16 * (len(libraries) + 4)
    names, entries = b"\0", []
    for library in libraries:
        entries += [_DT_NEEDED, len(names)]
        names += os.fsencode(library) + b"\0"
    entries += [_DT_STRTAB, dynamic_at + dynamic_size, _DT_STRSZ, len(names), _DT_SYMTAB, symbols_at, _DT_NULL, 0]
    size = dynamic_at + dynamic_size + len(names)
    return b"".join(
        [
            _HEADER.pack(
                identity, _ET_DYN, machine, 1, 0, _HEADER.size, 0, flags, _HEADER.size, _SEGMENT.size, 3, 0, 0, 0
            ),
            _SEGMENT.pack(_PT_LOAD, _READ_WRITE, 0, 0, 0, size, size, mmap.PAGESIZE),
            _SEGMENT.pack(_PT_DYNAMIC, _READ_WRITE, dynamic_at, dynamic_at, dynamic_at, dynamic_size, dynamic_size, 8),
            _SEGMENT.pack(_PT_GNU_STACK, _READ_WRITE, 0, 0, 0, 0, 0, 16),  # Or glibc makes the stack executable.
            bytes(_SYMBOL.size),
            struct.pack(f"<{len(entries)}Q", *entries),
            names,
        ]
    )
