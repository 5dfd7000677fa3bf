"""Reads the declarations of spla.h. One that it does not know is an error, so none is missed."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
FROZEN = Path(__file__).resolve().parent / "frozen"


@dataclass
class Header:
    constants: dict[str, int] = field(default_factory=dict)
    typedefs: list[str] = field(default_factory=list)
    functions: dict[str, str] = field(default_factory=dict)  # name: prototype
    structs: dict[str, dict[str, str]] = field(default_factory=dict)  # name: {field: declaration}


def split_at_markers(folder: Path | None = None) -> tuple[str, str, str]:
    """The text before, inside and after the cdef block."""
    text = ((folder or INCLUDE) / "spla.h").read_text()
    before, inside, after = re.split(r"/\* SPLA_CDEF_(?:BEGIN|END).*?\*/", text)
    return before, inside, after


def without_comments(text: str) -> str:
    return re.sub(r"/\*.*?\*/", " ", text, flags=re.DOTALL)


def _declarations(text: str) -> list[str]:
    """Splits at the semicolons outside braces."""
    *whole, rest = re.split(r";(?![^{]*\})", text)
    if rest.strip():
        raise ValueError(f"unfinished declaration: {rest}")
    return [" ".join(declaration.split()) for declaration in whole]


def _field_name(declaration: str) -> str:
    match = re.fullmatch(r"[\w *]+\(\*(\w+)\)\(.*\)|[\w *]+[ *](\w+)", declaration)
    if not match:
        raise ValueError(f"not a plain field: {declaration}")
    return match[1] or match[2]


def parse(block: str | None = None) -> Header:
    """Of a cdef block, by default today's."""
    header = Header()
    for declaration in _declarations(without_comments(block or split_at_markers()[1])):
        if match := re.fullmatch(r"enum \{(.*)\}", declaration):
            for enumerator in match[1].strip(" ,").split(","):
                if not re.fullmatch(r" ?SPLA_\w+ = -?\d+ ?", enumerator):
                    raise ValueError(f"not an SPLA_ constant with a fixed number: {enumerator}")
                name, _, number = enumerator.split()
                header.constants[name] = int(number)
        elif match := re.fullmatch(r"typedef struct (spla_\w+) \{(.*)\} \1", declaration):
            header.structs[match[1]] = {_field_name(each): each for each in _declarations(match[2])}
        elif re.fullmatch(r"typedef [\w ]+ (spla_\w+|\(\*spla_\w+\)\([^()]*\))", declaration):
            header.typedefs.append(declaration)
        elif match := re.fullmatch(r"[\w ]+[ *](spla_\w+)\([^()]*\)", declaration):
            header.functions[match[1]] = declaration
        else:
            raise ValueError(f"unknown kind of declaration: {declaration}")
    return header
