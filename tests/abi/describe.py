"""Prints the ABI as the compiler sees it, one fact a line: the contents of pinned.txt."""

import tempfile
from pathlib import Path

import header
import toolchain


def _printing_statements(declared: header.Header):
    for constant in declared.constants:
        if not constant.startswith("SPLA_VERSION_"):
            yield f'printf("constant {constant} = %d\\n", {constant});'
    for declaration in (*declared.typedefs, *declared.functions.values()):
        yield f'puts("{declaration}");'
    for struct, fields in declared.structs.items():
        yield f'printf("struct {struct}: %zu bytes\\n", sizeof({struct}));'
        for name, declaration in fields.items():
            yield (
                f'printf("field of {struct} at %zu, %zu bytes: {declaration}\\n",'
                f" offsetof({struct}, {name}), sizeof((({struct} *)0)->{name}));"
            )


def describe() -> str:
    body = "\n".join(_printing_statements(header.parse()))
    source = f"#include <spla.h>\n#include <stdio.h>\nint main(void) {{\n{body}\n}}\n"
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "describe")
        toolchain.compile_c(source, "-o", program)
        return toolchain.run(program)


if __name__ == "__main__":
    print(describe(), end="")
