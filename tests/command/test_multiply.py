"""spla multiply on the CPU, on products that can be checked by eye."""

import gzip

from harness import COMPLEX, NO_GPU, SMALL, CommandTest
from market import read_array

ARRAY = "%%MatrixMarket matrix array {} general\n{}"
COORDINATE = "%%MatrixMarket matrix coordinate real general\n"
ON_CPU = ("multiply", "--device", "cpu")


class Multiply(CommandTest):
    def product(self, matrix, *options, x=None):
        if x is not None:
            options += ("--x", self.file("x.mtx", x))
        return read_array(self.succeed(*ON_CPU, self.file("A.mtx", matrix), *options))

    def test_x_defaults_to_ones(self):
        self.assertEqual(self.product(SMALL), [3, 3])
        self.assertEqual(self.product(SMALL, "--transpose"), [1, 3, 2])

    def test_every_format_and_type(self):
        for name in ["auto", "csr", "coo", "packeted"]:
            for kind in ["f64", "f32", "complex128", "complex64", "f16", "bf16"]:
                with self.subTest(format=name, type=kind):
                    y = self.product(SMALL, "--format", name, "--type", kind, x="1\n2\n-4\n")
                    self.assertEqual(y, [-7, 6])

    def test_x_as_column_row_or_sparse_vector(self):
        for x in [
            ARRAY.format("real", "3 1\n1\n0\n100\n"),
            ARRAY.format("integer", "1 3\n1\n0\n100\n"),
            COORDINATE + "3 1 2\n3 1 100\n1 1 1\n",
        ]:
            with self.subTest(x):
                self.assertEqual(self.product(SMALL, x=x), [201, 0])

    def test_x_with_several_columns(self):
        x = ARRAY.format("real", "3 2\n1\n1\n1\n1\n10\n100\n")
        for name in ["auto", "csr", "coo", "packeted"]:
            with self.subTest(format=name):
                self.assertEqual(self.product(SMALL, "--format", name, x=x), [3, 3, 201, 30])

    def test_transpose_and_adjoint_of_a_complex_matrix(self):
        self.assertEqual(self.product(COMPLEX, x="1\n2\n"), [1 + 8j, 8])
        self.assertEqual(self.product(COMPLEX, "--transpose"), [1 + 2j, 4 + 3j])
        self.assertEqual(self.product(COMPLEX, "--adjoint"), [1 - 2j, 4 - 3j])

    def test_a_complex_x_makes_a_real_matrix_complex(self):
        x = ARRAY.format("complex", "3 1\n0 1\n1 1\n1 0\n")
        self.assertEqual(self.product(SMALL, x=x), [2 + 1j, 3 + 3j])
        self.refuse(
            "x .* is complex, but --type is f32",
            *ON_CPU,
            *(self.folder / "A.mtx", "--x", self.folder / "x.mtx", "--type", "f32"),
        )

    def test_the_result_keeps_every_bit(self):
        self.assertEqual(self.product(SMALL, x="0\n0.1\n0\n"), [0, 3 * 0.1])

    def test_matrices_without_entries(self):
        self.assertEqual(self.product(COORDINATE + "2 3 0\n"), [0, 0])
        self.assertEqual(self.product(COORDINATE + "2 0 0\n"), [0, 0])
        self.assertEqual(self.product(COORDINATE + "0 3 0\n"), [])

    def test_standard_input_and_gzip(self):
        packed = self.folder / "y.mtx.gz"
        self.assertEqual(self.succeed("multiply", "-", "-o", packed, stdin=SMALL), "")
        self.assertEqual(read_array(gzip.decompress(packed.read_bytes()).decode()), [3, 3])
        y = self.succeed(*ON_CPU, "-", "--transpose", "--x", packed, stdin=SMALL)
        self.assertEqual(read_array(y), [3, 9, 6])

    def test_bad_input(self):
        matrix = self.file("A.mtx", SMALL)
        short = self.file("short.txt", "1\n2\n")
        broken = self.file("broken.mtx", COORDINATE + "2 2 1\n1 3 1\n")
        self.refuse("absent.mtx", *ON_CPU, self.folder / "absent.mtx")
        self.refuse(r"broken\.mtx\D+3\b", *ON_CPU, broken)
        self.refuse("short.txt.* 2 x 1, but .* has 3 columns", *ON_CPU, matrix, "--x", short)
        self.refuse("complex", *ON_CPU, "-", "--type", "f64", stdin=COMPLEX)
        self.refuse("both come from standard input", *ON_CPU, "-", "--x", "-")

    def test_other_failures(self):
        matrix = self.file("A.mtx", SMALL)
        self.refuse("y.mtx", *ON_CPU, matrix, "-o", self.folder / "absent" / "y.mtx", status=1)
        self.refuse("CUDA|GPU", "multiply", matrix, "--device", "cuda", env=NO_GPU, status=1)
