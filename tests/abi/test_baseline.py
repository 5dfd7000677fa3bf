"""abidiff finds no break since the interface was frozen, and does find one that is made."""

import os
import shutil
import subprocess
import tempfile
import unittest

import header
import stand_in

TODAY = header.split_at_markers()[1]
ERROR_BITS = 3  # of abidiff's status; the others tell of changes

BREAKS = {
    "a function goes": ("const char *spla_last_error(void);", ""),
    "an argument narrows": ("double alpha, const void *x", "float alpha, const void *x"),
    "an argument is added": (
        "spla_plan_destroy(spla_plan *plan",
        "spla_plan_destroy(spla_plan *plan, int now",
    ),
    "a field narrows": ("int64_t batch_stride;", "int32_t batch_stride;"),
    "a field is put in the middle": ("int64_t row_stride;", "int64_t more; int64_t row_stride;"),
    "two fields swap": (
        "int64_t row_stride;\n  int64_t column_stride;",
        "int64_t column_stride; int64_t row_stride;",
    ),
    "a field narrows as its struct grows": (
        "int64_t batch_stride;",
        "int32_t batch_stride; int32_t more;",
    ),
    "a callback changes": ("int64_t iterations, double residual", "double residual"),
}
ADDITIONS = {
    "a function": (
        "int32_t spla_version(void);",
        "int32_t spla_version(void); void spla_more(void);",
    ),
    "a last field": ("} spla_dense;", "int64_t more; } spla_dense;"),
}


def abidiff(library):
    """The report of what has changed, or nothing."""
    options = "--no-added-syms", "--no-architecture", "--no-default-suppression"
    command = "abidiff", *options, header.FROZEN / "spla.abi", library
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode & ERROR_BITS == 0, result.stderr
    return result.stdout if result.returncode else ""


def changes_in(block):
    with tempfile.TemporaryDirectory() as folder:
        return abidiff(stand_in.build(header.parse(block), folder))


@unittest.skipUnless(shutil.which("abidiff"), "abidiff is missing")
class BaselineTest(unittest.TestCase):
    def test_the_library_keeps_its_name_and_symbols(self):
        # Debug information from -g1 has no types, which abidiff takes for void.
        with tempfile.TemporaryDirectory() as folder:
            stripped = os.path.join(folder, "libspla.so")
            subprocess.run(["strip", "-o", stripped, os.environ["SPLA_LIBRARY"]], check=True)
            self.assertEqual(abidiff(stripped), "")

    def test_the_header_keeps_its_types(self):
        self.assertEqual(changes_in(TODAY), "")

    def test_breaks_are_found_and_additions_pass(self):
        for name, (old, new) in (BREAKS | ADDITIONS).items():
            with self.subTest(name):
                self.assertIn(old, TODAY)
                report = changes_in(TODAY.replace(old, new, 1))
                self.assertEqual(bool(report), name in BREAKS, report)

    def test_a_library_that_lacks_the_symbols_is_found(self):
        with tempfile.TemporaryDirectory() as folder:
            library = stand_in.build(header.parse("int32_t spla_version(void);"), folder)
            subprocess.run(["strip", library], check=True)
            self.assertIn("spla_spmv", abidiff(library))


class ConstantsTest(unittest.TestCase):
    """No function's type names them, so abidiff does not see them."""

    def test_they_keep_their_numbers(self):
        today = header.parse().constants
        for name, number in stand_in.frozen_header().constants.items():
            if not name.startswith("SPLA_VERSION_"):
                self.assertEqual(today.get(name), number, name)
