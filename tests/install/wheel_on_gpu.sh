#!/usr/bin/env bash
# usage: tests/install/wheel_on_gpu.sh BUILD WHEEL
# Runs BUILD's conformance suite on the wheel's library, and the Python tests on its package, with a
# missing GPU as a failure. python3 needs pytest, pytest-xdist, SciPy, and a torch that has the GPU.
set -euo pipefail

source_folder=$(realpath "$(dirname "$0")/../..")
conformance=$(realpath "$1")/tests/conformance
site=$(mktemp -d)
trap 'rm -rf "$site"' EXIT
python3 -m pip install --quiet --no-index --no-deps --root-user-action ignore --target "$site" "$2"

unset SPLA_LIBRARY
export PYTHONPATH=$site SPLA_REQUIRE_GPU=1
python3 -m libspla doctor
python3 -c 'import torch
assert torch.cuda.is_available()
print("Beside torch", torch.__version__, "with CUDA", torch.version.cuda)'

with_its_library() { LD_LIBRARY_PATH=$site/libspla/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} "$@"; }
with_its_library ldd "$conformance/conformance" | grep -F "$site/libspla/lib/libspla.so.0"

jobs=$((($(nproc) + 1) / 2))
with_its_library ctest --test-dir "$conformance" --parallel $jobs --output-on-failure \
  --no-tests=error &
in_c=$!
status=0
python3 -B -m pytest --quiet -p no:cacheprovider --numprocesses $jobs --dist loadfile \
  "$source_folder/tests/python" || status=1
wait $in_c || status=1
exit $status
