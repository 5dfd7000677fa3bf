"""spla spy: what the picture says, read back from its SVG."""

import random
import re
from xml.etree import ElementTree

from harness import COMPLEX, NO_GPU, SMALL, CommandTest, preloading, spla


def pattern(rows, columns, positions, symmetry="general"):
    header = f"%%MatrixMarket matrix coordinate pattern {symmetry}\n"
    lines = (f"{row + 1} {column + 1}\n" for row, column in positions)
    return f"{header}{rows} {columns} {len(positions)}\n" + "".join(lines)


class Picture:
    def __init__(self, text):
        root = ElementTree.fromstring(text)
        self.size = len(text)
        self.texts = [element.text for element in root.findall(".//{*}text")]
        self.shares = dict(m.groups() for t in self.texts if (m := re.fullmatch("(.*): (.*)%", t)))
        self.cells = {}  # (row, column): (colour, opacity)
        for path in root.findall(".//{*}path"):
            ink = (path.get("stroke"), float(path.get("stroke-opacity")))
            for run in re.findall(r"M(\d+) (\d+)h(\d+)", path.get("d")):
                first, row, length = map(int, run)
                self.cells.update({(row, first + step): ink for step in range(length)})


class Spy(CommandTest):
    def picture(self, matrix, *arguments, env=None):
        # Starting a GPU takes far longer than any of these pictures.
        env = {**NO_GPU, **(env or {})}
        return Picture(self.succeed("spy", "-", *arguments, stdin=matrix, env=env))

    def test_a_small_matrix_has_a_cell_for_each_entry(self):
        picture = self.picture(SMALL)
        self.assertEqual(set(picture.cells), {(0, 0), (0, 2), (1, 1)})
        self.assertEqual(list(picture.shares.values()), ["100"])
        self.assertIn("2 x 3, 3 entries, f64", picture.texts[1])

    def test_transposes_types_and_triangles(self):
        picture = self.picture(SMALL, "--transpose", "--type=f16", "--device=cpu")
        self.assertEqual(set(picture.cells), {(0, 0), (2, 0), (1, 1)})
        self.assertIn("3 x 2, 3 entries, f16; planned for the CPU", picture.texts)
        self.assertIn("complex128", self.picture(COMPLEX).texts[1])
        mirrored = self.picture(pattern(2, 2, [(1, 0)], "symmetric"))
        self.assertEqual(set(mirrored.cells), {(0, 1), (1, 0)})

    def test_each_encoding_has_its_colour_and_share(self):
        matrix = pattern(3, 4, [(0, 0), (1, 1), (2, 2), (2, 3)])
        picture = self.picture(matrix, env=preloading("SPLA_THREE_PARTS"))
        self.assertEqual(picture.shares, {"wide": "75", "new <&>": "25"})
        self.assertEqual(picture.cells[0, 0], picture.cells[2, 3])
        self.assertNotEqual(picture.cells[0, 0], picture.cells[1, 1])

    def test_denser_cells_are_darker(self):
        cells = self.picture(pattern(256, 256, [(0, 0), (0, 1), (1, 1), (255, 255)])).cells
        self.assertEqual(set(cells), {(0, 0), (127, 127)})
        self.assertGreater(cells[0, 0][1], cells[127, 127][1])

    def test_the_file_stays_small(self):
        draw = random.Random(1).randrange
        positions = [(draw(50_000), draw(50_000)) for _ in range(60_000)]
        self.assertLess(self.picture(pattern(50_000, 50_000, positions)).size, 160_000)

    def test_empty_and_odd_shapes(self):
        for rows, columns in [(0, 0), (0, 5), (5, 0), (7, 7)]:
            with self.subTest(rows=rows, columns=columns):
                self.assertIn("no entries", self.picture(pattern(rows, columns, [])).texts)
        for rows, columns, cell in [(1, 1, (0, 0)), (1, 99_999, (0, 127)), (99_999, 2, (127, 1))]:
            with self.subTest(rows=rows, columns=columns):
                picture = self.picture(pattern(rows, columns, [(rows - 1, columns - 1)]))
                self.assertEqual(set(picture.cells), {cell})

    def test_a_vast_shape_is_drawn_without_a_plan(self):
        side = 2**31 - 1
        result = spla("spy", "-", stdin=pattern(side, side, [(side - 1, 0)]))
        self.assertIn("no plan was made", result.stderr)
        picture = Picture(result.stdout)
        self.assertEqual((set(picture.cells), picture.shares), ({(127, 0)}, {"not planned": "100"}))

    def test_any_file_name_is_a_title(self):
        output = self.folder / "A.svg"
        matrix = self.file("a<&\u00e9\x01\udcff.mtx", SMALL)
        self.assertEqual(self.succeed("spy", matrix, "-o", output), "")
        self.assertEqual(Picture(output.read_text()).texts[0], "a<&\u00e9\ufffd\ufffd.mtx")

    def test_failures(self):
        output = self.file("A.svg", "kept")
        self.refuse("absent.mtx", "spy", self.folder / "absent.mtx", "-o", output)
        self.assertEqual(output.read_text(), "kept")
        for path in [self.folder / "absent" / "A.svg", "/dev/full"]:
            self.refuse("cannot write", "spy", "-", "-o", path, stdin=SMALL, status=1)
