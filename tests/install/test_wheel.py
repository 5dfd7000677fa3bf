"""Installs the wheel in SPLA_DIST into a clean venv, and uses it from outside the source tree."""

import email
import os
import re
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
import unittest
import zipfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
(WHEEL,) = Path(os.environ["SPLA_DIST"]).resolve().glob("*.whl")
(SDIST,) = Path(os.environ["SPLA_DIST"]).resolve().glob("*.tar.gz")
VERSION = WHEEL.name.split("-")[1]

MATRIX = "%%MatrixMarket matrix coordinate real general\n1 2 2\n1 1 3\n1 2 4.5\n"
EXAMPLE_RESULT = "y = 201 30 6504"
PRODUCT = """
import libspla
A = libspla.csr([0, 2, 3, 6], [0, 2, 1, 0, 2, 3], [1, 2, 3, 4, 5, 6], (3, 4), device="auto")
print("y =", *map(int, A @ [1, 10, 100, 1000]))
"""
LEAST_EIGENVALUE = """
import cvxpy as cp, libspla
X = cp.Variable((2, 2), PSD=True)
problem = cp.Problem(cp.Minimize(2 * cp.trace(X) + X[0, 1]), [cp.trace(X) == 1])
print(f"{problem.solve(solver=libspla.cvxpy.SCS(device='auto')):.3f}")
print(problem.solver_stats.extra_stats["info"]["lin_sys_solver"])
"""


class ContentsTest(unittest.TestCase):
    def setUp(self):
        self.wheel = zipfile.ZipFile(WHEEL)
        self.addCleanup(self.wheel.close)

    def test_one_wheel_serves_every_python(self):
        self.assertRegex(WHEEL.name, r"^libspla-[\d.]+-py3-none-(many)?linux_\w+\.whl$")

    def test_numpy_is_the_only_requirement(self):
        folder = f"libspla-{VERSION}.dist-info"
        metadata = email.message_from_bytes(self.wheel.read(f"{folder}/METADATA"))
        required = [line for line in metadata.get_all("Requires-Dist") if "extra ==" not in line]
        self.assertEqual(required, ["numpy>=1.21"])
        self.assertIn(f"{folder}/licenses/LICENSE", self.wheel.namelist())

    def test_wheel_holds_the_package_and_nothing_else(self):
        package = SOURCE / "python/libspla"
        expected = ["py.typed", "bin/spla", "lib/libspla.so", "lib/libspla.so.0"]
        expected += ["lib/libspla_cvxpy.so", "lib/LICENSE-SCS.txt"]
        expected += [file.relative_to(package) for file in package.rglob("*.py")]
        expected += [file.relative_to(SOURCE) for file in SOURCE.glob("include/**/*.h*")]
        files = [name for name in self.wheel.namelist() if not re.search(r"\.dist-info/|/$", name)]
        self.assertCountEqual(files, [f"libspla/{name}" for name in expected])

    def test_wheel_holds_the_library_once(self):
        self.assertLess(self.wheel.getinfo("libspla/lib/libspla.so.0").file_size, 100_000)

    def test_sdist_holds_no_build(self):
        with tarfile.open(SDIST) as sdist:
            strays = [
                name for name in sdist.getnames() if re.search(r"/build[^/]*/|/\.|\.so", name)
            ]
        self.assertEqual(strays, [])


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        shutil.copytree(SOURCE / "examples", cls.folder / "examples")
        unwanted = ("PYTHONPATH", "SPLA_LIBRARY", "LD_LIBRARY_PATH")
        cls.environment = {name: os.environ[name] for name in os.environ if name not in unwanted}
        cls.environment["PATH"] = f"{cls.folder}/venv/bin:{os.environ['PATH']}"
        cls.succeed(sys.executable, "-m", "venv", "venv")
        cls.succeed("pip", "install", WHEEL)

    @classmethod
    def start(cls, *command, **environment):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        environment = cls.environment | environment
        return subprocess.Popen(command, cwd=cls.folder, env=environment, text=True, **pipes)

    @classmethod
    def succeed(cls, *command, stdin="", **environment):
        process = cls.start(*command, **environment)
        output, errors = process.communicate(stdin)
        assert process.returncode == 0, f"{command}\n{output}{errors}"
        return output

    def ask(self, expression):
        return self.succeed("python", "-c", f"import libspla; print({expression})").strip()


class PackageTest(Installed):
    def test_product_needs_only_numpy(self):
        self.assertIn(EXAMPLE_RESULT, self.succeed("python", "-c", PRODUCT))

    def test_paths_are_inside_the_package(self):
        package = Path(self.ask("libspla.__file__")).parent.resolve()
        self.assertTrue(package.is_relative_to(self.folder.resolve()))
        self.assertTrue((package / "lib/libspla.so").samefile(self.ask("libspla.library_path()")))
        self.assertTrue((package / "include").samefile(self.ask("libspla.include_dir()")))

    def test_c_program_links(self):
        lib = Path(self.ask("libspla.library_path()")).parent
        flags = (f"-I{self.ask('libspla.include_dir()')}", f"-L{lib}", f"-Wl,-rpath,{lib}")
        compiler = os.environ.get("CC", "cc")
        self.succeed(compiler, "examples/multiply.c", "-o", "multiply", *flags, "-lspla")
        self.assertIn("[libspla.so.0]", self.succeed("readelf", "--dynamic", "multiply"))
        output, loader_warnings = self.start("./multiply").communicate()
        self.assertIn(EXAMPLE_RESULT, output)
        self.assertEqual(loader_warnings, "")

        # Another project's library has this name too.
        other = self.folder / "other/libspla.so"
        other.parent.mkdir()
        self.succeed(compiler, "-shared", "-xc", "-", "-o", other, stdin="int unrelated;")
        self.assertIn(EXAMPLE_RESULT, self.succeed("./multiply", LD_LIBRARY_PATH=other.parent))

    def test_command_has_the_version_of_the_wheel(self):
        for command in (("spla",), ("python", "-m", "libspla")):
            self.assertEqual(self.succeed(*command, "--version"), f"spla {VERSION}\n")

    def test_command_reads_standard_input(self):
        self.assertEqual(
            float(self.succeed("spla", "multiply", "-", stdin=MATRIX).split()[-1]), 7.5
        )

    def test_command_keeps_its_exit_status(self):
        process = self.start("spla", "multiply", "absent.mtx")
        self.assertRegex(process.communicate()[1], r"\Aspla: [^\n]+\n\Z")
        self.assertEqual(process.returncode, 2)

    def test_command_ends_silently_on_a_closed_pipe(self):
        with self.start("spla", "convert", "-", "-") as process:
            process.stdout.close()
            process.stdin.write(MATRIX)
            process.stdin.close()
            self.assertEqual(process.wait(), -signal.SIGPIPE)

    def test_command_ends_on_a_signal(self):
        with self.start("spla", "multiply", "-") as process:
            # This is more than a pipe holds, so it returns only once the program is reading.
            process.stdin.write(MATRIX.splitlines(keepends=True)[0] + "%\n" * 2**20)
            process.stdin.flush()
            process.terminate()
            self.assertEqual(process.wait(), -signal.SIGTERM)


class CffiTest(Installed):
    def test_example_reads_the_installed_header(self):
        self.succeed("pip", "install", "cffi")
        self.assertIn(EXAMPLE_RESULT, self.succeed("python", "examples/with_cffi.py"))


class CvxpyTest(Installed):
    def test_the_extra_is_all_that_a_semidefinite_program_needs(self):
        self.succeed("pip", "install", "--no-compile", f"{WHEEL}[cvxpy]")
        output = self.succeed("python", "-c", LEAST_EIGENVALUE)
        self.assertRegex(output, r"\A1.500\nsparse-indirect-libspla")
