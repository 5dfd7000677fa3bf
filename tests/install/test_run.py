"""./run on a machine that has nothing yet, with stand-ins for apt and what it installs."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
APT = """
for word in "$@"; do
  case $word in
    ninja-build) ln -s "$PATH/env" "$PATH/ninja" ;;
    cmake) ln -s "$PATH/cmake-to-install" "$PATH/cmake" ;;
  esac
done
"""


class BareMachineTest(unittest.TestCase):
    def test_cmake_is_told_of_the_ninja_that_was_just_installed(self):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for tool in ("awk", "bash", "dirname", "env", "ln", "nproc"):
                (folder / tool).symlink_to(shutil.which(tool))
            scripts = {"apt-get": APT, "cmake-to-install": 'echo "with $CMAKE_GENERATOR"; exit 3'}
            for tool, text in scripts.items():
                (folder / tool).write_text(f"#!/bin/sh\n{text}\n")
                (folder / tool).chmod(0o755)
            command = SOURCE / "run", "demo"
            result = subprocess.run(command, env={"PATH": name}, capture_output=True, text=True)
        self.assertEqual((result.returncode, result.stdout), (3, "with Ninja\n"), result.stderr)
