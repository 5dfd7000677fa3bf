"""spla info."""

import resource

from harness import CommandTest, fields

BANNER = "%%MatrixMarket matrix coordinate "


class Info(CommandTest):
    def describe(self, text):
        return fields(self.succeed("info", "--device", "cpu", "-", stdin=BANNER + text))

    def test_statistics_cover_both_triangles(self):
        info = self.describe("pattern symmetric\n4 4 3\n1 1\n2 1\n4 1\n")
        self.assertEqual(info["shape"], "4 x 4")
        self.assertEqual(info["entries"], "5 (3 stored)")
        self.assertEqual(info["values"], "pattern, as f64")
        self.assertEqual(info["symmetry"], "symmetric")
        self.assertEqual(info["row length"], "min 0, median 1, max 3, mean 1.25, deviation 1.09")
        self.assertEqual(info["empty rows"], "1")
        self.assertEqual(info["bandwidth"], "3")
        self.assertRegex(info["plan"], r"^(csr|coo|packeted), \d")
        self.assertNotEqual(info["why"], "")

    def test_a_matrix_without_rows(self):
        info = self.describe("real general\n0 5 0\n")
        self.assertEqual((info["shape"], info["entries"]), ("0 x 5", "0"))

    def test_a_huge_shape_takes_no_memory(self):
        info = self.describe("real general\n2147483647 2147483647 2\n1 1 1\n2147483647 1 2\n")
        self.assertEqual(info["empty rows"], "2,147,483,645")
        self.assertEqual(info["bandwidth"], "2,147,483,646")
        self.assertIn("not made", info["plan"])
        peak_kibibytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
        self.assertLess(peak_kibibytes, 500_000)
