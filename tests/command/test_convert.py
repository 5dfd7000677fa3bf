"""spla convert."""

import gzip

from harness import SMALL, CommandTest
from market import read_coordinate


class Convert(CommandTest):
    def test_entries_come_out_sorted_and_summed(self):
        messy = "%%MatrixMarket matrix coordinate real general\r\n2 2 3\r\n2 2 .5\n1 2 1D1\n2 2 +1"
        clean = read_coordinate(self.succeed("convert", "-", "-", stdin=messy))
        self.assertEqual(clean, (2, 2, [(0, 1, 10), (1, 1, 1.5)]))

    def test_gzip_both_ways(self):
        packed = self.folder / "A.mtx.gz"
        self.succeed("convert", self.file("A.mtx", SMALL), packed)
        text = gzip.decompress(packed.read_bytes()).decode()
        self.assertEqual(read_coordinate(text), read_coordinate(SMALL))
        self.assertEqual(self.succeed("convert", packed, "-"), text)

    def test_type_rounds_the_values(self):
        text = self.succeed("convert", "--type", "f32", "-", "-", stdin="1.000000001\n")
        self.assertEqual(read_coordinate(text).entries, [(0, 0, 1)])

    def test_bad_input_leaves_the_output_alone(self):
        output = self.file("out.mtx", "precious")
        self.refuse("in.mtx", "convert", self.file("in.mtx", SMALL + "1 1 1\n"), output)
        self.assertEqual(output.read_text(), "precious")
