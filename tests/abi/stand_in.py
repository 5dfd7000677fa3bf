"""Builds a library with a header's functions, their types as debug information, and no code.

libspla.so has no debug information, and that of its C++ would depend on the compiler.
`python3 stand_in.py` prints abidw's record of the frozen header: the contents of frozen/spla.abi.
"""

import tempfile
from pathlib import Path

import header
import toolchain

VERSION_SCRIPT = header.INCLUDE.parent / "cmake/spla.map"


def frozen_header():
    return header.parse(header.split_at_markers(header.FROZEN)[1])


def build(declared, folder):
    """Structs end where the frozen ones do, since they may grow."""
    lengths = {name: len(fields) for name, fields in frozen_header().structs.items()}
    lines = ["#include <stddef.h>", "#include <stdint.h>"]
    lines += [f"{typedef};" for typedef in declared.typedefs]
    for name, fields in declared.structs.items():
        kept = list(fields.values())[: lengths.get(name)]
        lines.append(f"typedef struct {name} {{ {'; '.join(kept)}; }} {name};")
    lines += [f"{prototype} {{ __builtin_trap(); }}" for prototype in declared.functions.values()]
    library = Path(folder, "libspla.so.0")
    flags = "-g", "-shared", "-fPIC", "-nostdlib", "-Wno-unused-parameter", "-o", library
    linking = f"-Wl,-soname,{library.name}", f"-Wl,--version-script={VERSION_SCRIPT}"
    toolchain.compile_c("\n".join(lines) + "\n", *flags, *linking)
    return library


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        bare = "--no-corpus-path", "--no-comp-dir-path", "--no-show-locs", "--no-architecture"
        print(toolchain.run("abidw", *bare, build(frozen_header(), scratch)), end="")
