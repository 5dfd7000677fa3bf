"""What a release in SPLA_DIST promises beyond any other build: its size, glibc and GPUs."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
(WHEEL,) = Path(os.environ["SPLA_DIST"]).resolve().glob("*.whl")
(TARBALL,) = Path(os.environ["SPLA_DIST"]).resolve().glob("*.tar.xz")
SYSTEM_LIBRARY = r"lib(c|m|dl|pthread|rt|gcc_s|z|spla)\.so(\.\d+)?|ld-linux[\w-]*\.so\.\d+"


def succeed(*command):
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, f"{command}\n{result.stdout}{result.stderr}"
    return result.stdout


class ReleaseTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        shutil.unpack_archive(WHEEL, cls.folder / "wheel", "zip")
        succeed("tar", "-C", cls.folder, "-xf", TARBALL)
        cls.prefix = cls.folder / TARBALL.name.removesuffix(".tar.xz")
        cls.prefixes = (cls.prefix, cls.folder / "wheel/libspla")
        files = [path for path in cls.folder.rglob("*") if path.is_file()]
        cls.binaries = [path for path in files if path.read_bytes().startswith(b"\x7fELF")]
        assert len(cls.binaries) >= 4

    def test_size(self):
        for archive in (WHEEL, TARBALL):
            self.assertLessEqual(archive.stat().st_size, 40_000_000, archive)

    def test_glibc(self):
        self.assertIn("manylinux_2_28", WHEEL.name)
        for binary in self.binaries:
            minors = re.findall(r"Name: GLIBC_2\.(\d+)", succeed("readelf", "-V", binary))
            self.assertLessEqual(max(map(int, minors), default=0), 28, binary)

    def test_nothing_of_the_building_machine_is_needed(self):
        for binary in self.binaries:
            dynamic = succeed("readelf", "--dynamic", binary)
            for needed in re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic):
                self.assertRegex(needed, f"^({SYSTEM_LIBRARY})$", binary)
            for paths in re.findall(r"\(R\w*PATH\).*\[(.*)\]", dynamic):
                for path in paths.split(":"):
                    self.assertRegex(path, r"^\$ORIGIN", binary)

    def test_toolkit_and_architectures(self):
        for prefix in self.prefixes:
            (prefix / "bin/spla").chmod(0o755)
            report = succeed(prefix / "bin/spla", "doctor")
            self.assertIn("12.9", report)
            self.assertIn("60-real 70-real 75-real 80-real 90-real 100-real 120", report)

    def test_client_of_the_first_release_runs(self):
        client, source = self.folder / "client", SOURCE / "tests/abi/frozen/client.c"
        for lib in [prefix / "lib" for prefix in self.prefixes]:
            succeed("cc", source, "-o", client, f"-L{lib}", f"-Wl,-z,now,-rpath,{lib}", "-lspla")
            succeed(client, self.folder / "client.mtx")

    def test_example_builds_against_the_tarball(self):
        program, lib = self.folder / "multiply", self.prefix / "lib"
        flags = (f"-I{self.prefix}/include", f"-L{lib}", f"-Wl,-rpath,{lib}", "-lspla")
        succeed("cc", SOURCE / "examples/multiply.c", "-o", program, *flags)
        self.assertIn("y = 201 30 6504", succeed(program))
        self.assertTrue((lib / "cmake/libspla/libspla-config.cmake").is_file())
        self.assertTrue((lib / "pkgconfig/libspla.pc").is_file())
