"""bench/chart.py, on reports of `spla bench` to which made-up ratios are added."""

import functools
import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from harness import CommandTest, spla

SCRIPT = Path(__file__).parents[2] / "bench" / "chart.py"


@functools.cache
def real_report():
    arguments = ["--generated=mesh,rmat", "--entries=1k", "--type=f64,f32", "--json"]
    return spla("bench", "--device=cpu", *arguments).stdout


def chart(*paths):
    command = [sys.executable, SCRIPT, *paths]
    return subprocess.run(command, capture_output=True, text=True, check=False)


class Chart(CommandTest):
    def report(self, name, ratios, device="GPU <1>", **changes):
        report = json.loads(real_report())
        report["run"].update(device=device, peers="cuSPARSE 12")
        for result, ratio in zip(report["results"], ratios, strict=True):
            result.update(versus_best=ratio, **changes)
        return self.file(name, json.dumps(report))

    def texts(self, *paths):
        result = chart(*paths)
        self.assertEqual(result.returncode, 0, result.stderr)
        return [
            element.text for element in ElementTree.fromstring(result.stdout).findall("{*}text")
        ]

    def test_each_set_has_its_ratios_and_means(self):
        texts = self.texts(
            self.report("a.json", [1, 0.5, 4, 2]),
            self.report("b.json", [3, 3, 3, 3], transpose=True),
        )
        for expected in ["SpMV on GPU <1>", "Generated", "Generated, transposed", "1x"]:
            self.assertIn(expected, texts)
        first = texts.index("mesh")
        self.assertEqual(
            " ".join(texts[first : first + 9]),
            "mesh 1.00x 0.50x rmat 4.00x 2.00x geometric mean 2.00x 1.00x",
        )

    def test_each_width_is_a_set_of_its_own(self):
        spmm = {"product": "spmm", "layout": "row-major"}
        paths = [self.report(f"{n}.json", [n] * 4, dense_columns=n, **spmm) for n in (4, 32)]
        texts = self.texts(*paths)
        self.assertIn("SpMM on GPU <1>", texts)
        for width in (4, 32):
            self.assertIn(f"Generated, spmm with {width} row-major columns", texts)
            self.assertIn(f"{width}.00x", texts)

    def test_a_missing_figure_leaves_no_mean(self):
        texts = self.texts(self.report("a.json", [None, 2, 2, 2]))
        self.assertEqual(texts[-3:], ["geometric mean", "no figure in f64", "2.00x"])

    def test_unusable_reports_are_refused(self):
        good = self.report("good.json", [1] * 4)
        for message, paths in [
            ("different devices", [good, self.report("other.json", [1] * 4, device="GPU 2")]),
            ("no result compares", [self.file("cpu.json", real_report())]),
            ("cut.json is not", [self.file("cut.json", real_report()[:-9])]),
        ]:
            with self.subTest(message):
                result = chart(*paths)
                self.assertEqual(result.returncode, 2)
                self.assertIn(message, result.stderr)
