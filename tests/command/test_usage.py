"""Help, the version, and mistakes on the command line."""

from harness import CommandTest, spla

SUBCOMMANDS = ["multiply", "solve", "info", "convert", "spy", "bench", "doctor"]


class Usage(CommandTest):
    def test_version(self):
        self.assertRegex(self.succeed("--version"), r"\Aspla \d+\.\d+\.\d+\n\Z")

    def test_every_subcommand_is_listed_and_has_help(self):
        overview = self.succeed("--help")
        for name in SUBCOMMANDS:
            with self.subTest(name):
                self.assertIn(f"\n  {name} ", overview)
                self.assertIn(f"Usage: spla {name} ", self.succeed(name, "--help"))

    def test_each_mistake_is_named(self):
        mistakes = [
            ("name a command", []),
            ("unknown command 'times'.*multiply", ["times"]),
            ("multiply needs A.mtx", ["multiply"]),
            ("convert needs IN OUT", ["convert", "A.mtx"]),
            ("unexpected argument 'x.mtx'", ["multiply", "A.mtx", "x.mtx"]),
            ("unknown option '--fast'", ["multiply", "A.mtx", "--fast"]),
            ("unknown option '-q'", ["multiply", "-q", "A.mtx"]),
            ("'--t.*'; write --transpose in full", ["multiply", "A.mtx", "--trans"]),
            ("'--dev'; write --device in full", ["multiply", "--dev", "cpu", "A.mtx"]),
            ("'--dev'; write --device in full", ["multiply", "A.mtx", "--dev=cpu"]),
            ("--x needs a value", ["multiply", "A.mtx", "--x"]),
            ("--transpose takes no value", ["multiply", "A.mtx", "--transpose=yes"]),
            ("not both", ["multiply", "A.mtx", "--transpose", "--adjoint"]),
            ("unknown format 'ell'.*packeted", ["multiply", "A.mtx", "--format", "ell"]),
            ("unknown device 'gpu'.*cuda", ["info", "A.mtx", "--device", "gpu"]),
            ("unknown type 'double'.*f64", ["bench", "--generated", "--type", "f32,double"]),
            ("unknown generated matrix 'cube'.*stencil7", ["bench", "--generated=cube"]),
            ("files or --generated", ["bench"]),
            ("unknown set 'all'.*tiled", ["bench", "--sets", "all"]),
            ("sets need matrix files", ["bench", "--sets", "generated,tiled"]),
            ("no value or 'both'", ["bench", "--generated", "--transpose=yes"]),
            ("--tiled needs files", ["bench", "--generated", "--tiled"]),
            ("need --columns", ["bench", "--generated", "--sddmm"]),
            ("need --columns", ["bench", "--generated", "--layout=row"]),
            ("unknown layout 'C'.*column", ["bench", "--generated", "--columns=2", "--layout=C"]),
            ("--sddmm takes none", ["bench", "--generated", "--columns=2", "--sddmm", "--costs"]),
        ]
        for widths in ["0", "-4", "4,", "2.5", "1k", "9" * 20]:
            mistakes.append(("--columns needs", ["bench", "--generated", "--columns", widths]))
        for count in ["0", "-5", "many", "3G", "2000M", "nan", ""]:
            mistakes.append(("--entries needs", ["bench", "--generated", "--entries", count]))
        for pattern, arguments in mistakes:
            with self.subTest(arguments):
                self.refuse(pattern, *arguments)

    def test_a_full_disk_is_a_failure(self):
        with open("/dev/full", "w") as full:
            result = spla("--help", stdout=full)
        self.assertEqual(result.returncode, 1)
        self.assertIn("cannot write", result.stderr)
