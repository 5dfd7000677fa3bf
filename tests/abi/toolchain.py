"""Runs the build's compilers and binutils, which CTest names in the environment."""

import os
import subprocess

from header import INCLUDE

STRICT = ("-pedantic-errors", "-Wall", "-Wextra", "-Werror")


def run(*command, source=None) -> str:
    environment = {**os.environ, "LC_ALL": "C"}
    result = subprocess.run(command, input=source, capture_output=True, text=True, env=environment)
    if result.returncode != 0:
        raise AssertionError(f"{command} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def compile_c(source: str, *flags) -> str:
    compiler = os.environ.get("CC", "cc")
    return run(compiler, "-std=c99", *STRICT, f"-I{INCLUDE}", *flags, "-xc", "-", source=source)


def compile_cpp17(source: str, *flags) -> str:
    compiler = os.environ.get("CXX", "c++")
    return run(compiler, "-std=c++17", *STRICT, f"-I{INCLUDE}", *flags, "-xc++", "-", source=source)


def readelf(*flags) -> str:
    return run(os.environ.get("READELF", "readelf"), "--wide", *flags, os.environ["SPLA_LIBRARY"])
