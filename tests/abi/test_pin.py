"""Every constant, type, field and prototype is pinned, for 64-bit Linux, in pinned.txt."""

import unittest
from pathlib import Path

from describe import describe


class PinTest(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.pinned = set(Path(__file__).with_name("pinned.txt").read_text().splitlines())
        cls.actual = set(describe().splitlines())

    def test_nothing_pinned_has_changed(self):
        self.assertEqual(
            sorted(self.pinned - self.actual),
            [],
            "programs already built depend on these; only a struct's size may change, by growing",
        )

    def test_everything_is_pinned(self):
        self.assertEqual(
            sorted(self.actual - self.pinned),
            [],
            "pin additions with: python3 tests/abi/describe.py > tests/abi/pinned.txt",
        )
