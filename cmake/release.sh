#!/usr/bin/env bash
# Builds the release's tarball, wheel and sdist into dist/, and tests them. Nothing of this machine
# goes into them: the compilers, CUDA and glibc 2.28 come from conda-forge.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=$PWD/build-release-tools
work=$PWD/build-release
machine=$(uname -m)
# CUDA 13 drops Pascal and Volta, and needs a 580 driver. A later GCC needs a later libgcc_s.
packages=(cuda-version=12.9 cuda-nvcc-impl lib{cublas,cusparse}-dev
  {gcc,gxx}_impl_linux-64=13 sysroot_linux-64=2.28 eigen=3.4 zlib
  cmake ninja python=3.12 scikit-build-core python-build auditwheel patchelf)

if [[ $machine != x86_64 ]] || ! command -v micromamba >/dev/null; then
  echo "A release needs x86-64 and micromamba. Elsewhere, use 'pip wheel --no-deps .'" >&2
  exit 1
fi
[[ -d $tools ]] || micromamba create --quiet --yes --prefix "$tools" -c conda-forge "${packages[@]}"
# conda-forge's GCC would put its own folder on every binary's search path.
sed -i 's/%{!static:-rpath [^}]*}//' "$tools"/lib/gcc/*/*/specs

build() (
  local compilers=$tools/bin/$machine-conda-linux-gnu version folder
  export PATH=$tools/bin:$PATH CC=$compilers-gcc CXX=$compilers-g++ CUDAHOSTCXX=$compilers-g++ \
    CUDACXX=$tools/bin/nvcc CMAKE_PREFIX_PATH=$tools CMAKE_GENERATOR=Ninja
  unset CFLAGS CXXFLAGS CUDAFLAGS LDFLAGS CUDAARCHS CMAKE_ARGS
  rm -rf "$work"/{wheel,tarball} dist/libspla-*
  # The tarball's build leaves symbolic links where the wheel's has files; Ninja would keep them.
  rm -f "$work"/objects/libspla.so*

  python -m build --no-isolation --sdist --outdir dist
  python -m build --no-isolation --wheel --outdir "$work/wheel" -Cbuild-dir="$work/objects" \
    -Ccmake.define.{SPLA_REQUIRE_CUDA=ON,SPLA_PETSC=OFF,SPLA_SCS=ON} \
    -Ccmake.define.CMAKE_EXE_LINKER_FLAGS="-static-libstdc++ -Wl,-rpath-link,$tools/lib"
  auditwheel repair --plat "manylinux_2_28_$machine" --only-plat --wheel-dir dist "$work"/wheel/*.whl

  # The same objects, linked again. libspla_scs and libspla_petsc are left out, since they must be
  # built for the user's LAPACK and PETSc.
  version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$work/objects/CMakeCache.txt")
  folder=libspla-$version-linux-$machine
  cmake -S . -B "$work/objects" -DSKBUILD=OFF -DSPLA_SCS=OFF -DCMAKE_INSTALL_LIBDIR=lib
  cmake --build "$work/objects"
  cmake --install "$work/objects" --strip --prefix "$work/tarball/$folder"
  tar -C "$work/tarball" --sort=name --owner=0 --group=0 -cJf "dist/$folder.tar.xz" "$folder"
)

build
SPLA_DIST=$PWD/dist "$tools/bin/python" -B -m unittest --verbose tests/install/test_{release,wheel}.py
ls -l dist
