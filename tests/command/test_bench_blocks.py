"""spla bench --columns on the CPU: SpMM and SDDMM."""

import itertools
import json

from harness import SMALL, CommandTest, preloading, spla
from test_bench import ON_CPU, column

TYPES = "f64,f32,complex128,complex64,f16,bf16"
LAYOUTS = ["row-major", "column-major"]


class BenchBlocks(CommandTest):
    def report(self, *arguments):
        report = json.loads(self.succeed(*ON_CPU, "--json", *arguments))
        self.assertEqual(set(column(report, "check")), {"ok"})
        return report

    def test_each_type_layout_and_width_is_right_and_has_a_summary(self):
        arguments = ("--generated=transport", "--entries=500", "--type", TYPES)
        expected = list(itertools.product(TYPES.split(","), LAYOUTS, [1, 140]))
        for product, options in [("spmm", []), ("sddmm", ["--sddmm"])]:
            with self.subTest(product):
                report = self.report(*arguments, "--columns=1,140", "--layout=row,column", *options)
                for part in (report["results"], report["summary"]):
                    found = [(r["type"], r["layout"], r["dense_columns"]) for r in part]
                    self.assertEqual(found, expected)
                    self.assertEqual({r["product"] for r in part}, {product})

    def test_every_format_transposed_and_updated(self):
        report = self.report(self.file("a.mtx", SMALL), "--columns=3", "--transpose", "--costs")
        self.assertEqual(column(report, "method"), ["auto", "csr", "coo", "packeted"])
        self.assertNotIn(None, column(report, "update_seconds"))

    def test_the_floor_is_csr_and_the_dense_operands(self):
        for options in [[], ["--sddmm"]]:
            report = self.report(self.file("a.mtx", SMALL), "--columns=5", *options)
            result, bandwidth = report["results"][0], report["run"]["read_bytes_per_second"]
            floor = result["floor_seconds"]
            self.assertAlmostEqual(floor * bandwidth, 4 * 3 + 12 * 3 + 8 * 5 * (2 + 3), places=1)
            self.assertAlmostEqual(result["over_floor"] * floor / result["seconds"], 1, places=4)

    def test_the_generated_set_is_its_own(self):
        report = self.report("--generated", "--entries=5k", "--columns=2")
        names = ["stencil7", "stencil27", "elasticity", "mesh", "rmat20", "uniform", "tenth-20000"]
        self.assertEqual(column(report, "case"), names)

    def test_spmv_has_none_of_this(self):
        report = self.report("--generated", "--entries=1k")
        self.assertNotIn("rmat20", column(report, "case"))
        for record in report["results"] + report["summary"]:
            self.assertFalse({"product", "dense_columns", "layout", "over_floor"} & set(record))

    def test_one_wrong_column_is_noticed(self):
        arguments = ("--generated=mesh", "--entries=1k", "--columns=20", "--layout=row,column")
        for options, place in [([], "y[0, 19] is 12345"), (["--sddmm"], "y[0] is")]:
            spoiled = preloading("SPLA_SPOILED_PRODUCT")
            result = spla(*ON_CPU, "--json", *arguments, *options, env=spoiled)
            self.assertEqual(result.returncode, 1)
            report = json.loads(result.stdout)
            self.assertEqual(column(report, "check"), ["wrong"] * 2)
            self.assertIn(place, report["results"][1]["detail"])

    def test_the_table(self):
        table = self.succeed(*ON_CPU, "-", "--columns=4", "--sddmm", stdin=SMALL)
        self.assertIn("(real), f64, SDDMM with 4 row-major columns: 2 x 3, 3 entries\n", table)
        self.assertRegex(table, r"bandwidth +floor us +of floor")
        self.assertRegex(table, r"\n  real, 4 row-major +f64 +auto +1/1 +\d+\.\d\dx ")
