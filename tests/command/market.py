"""A reader of clean Matrix Market files that shares no code with the library."""

from typing import NamedTuple

MIRRORS = {
    "symmetric": lambda value: value,
    "hermitian": lambda value: value.conjugate(),
    "skew-symmetric": lambda value: -value,
}


class Sparse(NamedTuple):
    rows: int
    columns: int
    entries: list  # of (row, column, value), zero-based, with both triangles


def parse_value(words):
    if len(words) == 2:
        return complex(float(words[0]), float(words[1]))
    return float(words[0]) if words else 1.0


def data_lines(text):
    return (line.split() for line in text.splitlines() if line and line[0] != "%")


def read_coordinate(text):
    mirror = MIRRORS.get(text.split(None, 5)[4])
    lines = data_lines(text)
    rows, columns, count = map(int, next(lines))
    entries = [(int(words[0]) - 1, int(words[1]) - 1, parse_value(words[2:])) for words in lines]
    assert len(entries) == count
    if mirror:
        entries += [(j, i, mirror(value)) for i, j, value in entries if i != j]
    return Sparse(rows, columns, entries)


def read_array(text):
    """Returns the values column by column, as the file has them."""
    assert text.startswith("%%MatrixMarket matrix array ")
    lines = data_lines(text)
    rows, columns = map(int, next(lines))
    values = [parse_value(words) for words in lines]
    assert len(values) == rows * columns
    return values
