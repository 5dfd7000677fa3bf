"""An nvcc that cannot serve gives a CPU-only build that says why, or an error on request."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]

TOO_OLD = "echo release 11.8, V11.8.89"
REFUSES_THE_HOST_COMPILER = """
[ "$1" = --version ] && echo release 12.0, V12.0.140 && exit
echo error: unsupported GNU version; exit 1
"""


def configure_with_nvcc(script, *options):
    """Returns CMake's exit status, and its messages as one line."""
    with tempfile.TemporaryDirectory() as folder:
        nvcc = Path(folder, "nvcc")
        nvcc.write_text(f"#!/bin/sh\n{script}\n")
        nvcc.chmod(0o755)
        options += (f"-DCMAKE_CUDA_COMPILER={nvcc}", "-DSPLA_BUILD_TESTS=OFF")
        command = (os.environ["CMAKE"], "-S", SOURCE, "-B", Path(folder, "build"), *options)
        result = subprocess.run(command, capture_output=True, text=True)
    return result.returncode, " ".join(result.stderr.split())


class UnsuitableNvccTest(unittest.TestCase):
    def test_warns_with_the_cause(self):
        for script, cause in (
            (TOO_OLD, "is CUDA 11.8, which is too old"),
            (REFUSES_THE_HOST_COMPILER, "unsupported GNU version"),
        ):
            with self.subTest(cause):
                status, messages = configure_with_nvcc(script)
                self.assertEqual(status, 0, messages)
                self.assertIn("CPU-ONLY", messages)
                self.assertIn(cause, messages)

    def test_fails_if_cuda_is_required(self):
        status, messages = configure_with_nvcc("exit 127", "-DSPLA_REQUIRE_CUDA=ON")
        self.assertNotEqual(status, 0)
        self.assertIn("does not run, or is not nvcc", messages)
