"""What libspla.so offers to the loader, and what it asks of it."""

import os
import re
import unittest

import header
import toolchain

ALLOWED = r"lib(c|m|dl|pthread|rt|gcc_s|z)\.so\.\d+|ld(-linux[\w-]*|64)\.so\.\d+"
ALLOWED_WITH_SANITIZERS = ALLOWED + r"|lib(asan|ubsan|stdc\+\+)\.so\.\d+"
VERSION_NODE = "LIBSPLA_0"


def dynamic_entries(tag):
    return re.findall(rf"\({tag}\).*\[(.*)\]", toolchain.readelf("--dynamic"))


def exported_symbols():
    pattern = r"^ *\d+: \w+ +\w+ \w+ +(?!LOCAL)\w+ +\w+ +(?!UND)\w+ (\S+)"
    names = re.findall(pattern, toolchain.readelf("--dyn-syms"), re.MULTILINE)
    return {name for name in names if not name.startswith(VERSION_NODE)}


class BinaryTest(unittest.TestCase):
    def test_exports_are_exactly_the_functions_of_the_header(self):
        declared = {f"{name}@@{VERSION_NODE}" for name in header.parse().functions}
        self.assertEqual(exported_symbols(), declared)

    def test_needs_only_the_allowed_libraries(self):
        allowed = ALLOWED_WITH_SANITIZERS if os.environ.get("SPLA_SANITIZE") == "1" else ALLOWED
        needed = dynamic_entries("NEEDED")
        self.assertIn("libc.so.6", needed)
        self.assertEqual([name for name in needed if not re.fullmatch(allowed, name)], [])

    def test_soname(self):
        self.assertEqual(dynamic_entries("SONAME"), ["libspla.so.0"])

    def test_is_never_unloaded(self):
        self.assertRegex(toolchain.readelf("--dynamic"), r"\(FLAGS_1\).*NODELETE")

    def test_needs_no_executable_stack(self):
        # glibc 2.41 refuses to dlopen a library that does.
        self.assertRegex(toolchain.readelf("--program-headers"), r"GNU_STACK.* RW +0")
