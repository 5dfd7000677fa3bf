cmake_minimum_required(VERSION 3.22)
project(libspla VERSION 1.0.0 LANGUAGES C CXX
        DESCRIPTION "Sparse matrix products on the CPU and on NVIDIA GPUs, behind a C ABI")

option(SPLA_BUILD_TOOLS "Build the spla command" ON)
option(SPLA_BUILD_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(SPLA_COVERAGE "Count the lines of the library that run, for gcov" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra>")

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Cuda.cmake)
include(cmake/PrecompiledHeaders.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/ScsSource.cmake)
include(cmake/Petsc.cmake)

# The library's code as an archive, so that tests of internals link the very same objects.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.cpp capi/*.cpp)
add_library(spla_core STATIC ${core_sources})
spla_precompile(spla_core)
target_include_directories(spla_core PUBLIC include src PRIVATE .)
target_link_libraries(spla_core PUBLIC Eigen3::Eigen ZLIB::ZLIB Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(spla_core PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
# Fused products would make the bits depend on the instruction set.
target_compile_options(spla_core PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>)
# Eigen 3.4 broadcasts a complex float by reading it as a double, which x86 does at any address.
set_property(SOURCE src/cpu/blas.cpp APPEND
             PROPERTY COMPILE_OPTIONS -fno-strict-aliasing -fno-sanitize=alignment)
# From Skylake to Cascade Lake, a loop is decoded again in every turn if its jump meets a 32-byte
# boundary.
include(CheckCXXCompilerFlag)
set(padded_jumps -Wa,-mbranches-within-32B-boundaries)
check_cxx_compiler_flag(${padded_jumps} SPLA_CAN_PAD_JUMPS)
if(SPLA_CAN_PAD_JUMPS)
  set_property(SOURCE src/cpu/vectors/avx2.cpp src/cpu/vectors/avx512.cpp APPEND
               PROPERTY COMPILE_OPTIONS ${padded_jumps} -falign-loops=32)
endif()
if(SPLA_COVERAGE)
  target_compile_options(spla_core PRIVATE --coverage -fprofile-update=atomic)
  target_link_options(spla_core PUBLIC --coverage)
endif()
if(SPLA_HAVE_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.cu cuda/*.cpp cuda/tiles/*.cu cuda/tiles/*.cpp
                                           cuda/tiles/hopper/*.cpp)
  # wgmma exists in sm_90a alone. These kernels run only where the others were compiled for 90.
  file(GLOB hopper_kernels CONFIGURE_DEPENDS cuda/tiles/hopper/*.cu)
  add_library(spla_hopper OBJECT ${hopper_kernels})
  target_include_directories(spla_hopper PRIVATE include src .)
  target_compile_options(spla_hopper PRIVATE -gencode=arch=compute_90a,code=sm_90a)
  set_target_properties(spla_hopper PROPERTIES CUDA_ARCHITECTURES OFF)
  target_sources(spla_core PRIVATE ${cuda_sources} $<TARGET_OBJECTS:spla_hopper>)
  target_link_libraries(spla_core PUBLIC CUDA::cudart_static)
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
  target_compile_definitions(spla_core PRIVATE SPLA_HAVE_CUDA
                                               "SPLA_CUDA_ARCHITECTURES=\"${architectures}\"")
endif()

add_library(spla SHARED cmake/empty.cpp)
add_library(libspla::spla ALIAS spla)
target_include_directories(spla PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(spla PRIVATE -Wl,--whole-archive spla_core -Wl,--no-whole-archive)
set(version_script ${PROJECT_SOURCE_DIR}/cmake/spla.map)
# nodelete: the static runtimes inside cannot be unloaded without leaks and crashes.
target_link_options(spla PRIVATE -Wl,--version-script=${version_script} -Wl,-z,nodelete
                                 -Wl,--no-undefined -Wl,--as-needed)
if(NOT SPLA_SANITIZE) # The sanitizers' runtimes need the shared one.
  target_link_options(spla PRIVATE -static-libstdc++)
endif()
set_target_properties(spla PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 LINKER_LANGUAGE CXX
                                      LINK_DEPENDS ${version_script})
if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  include(cmake/Wheel.cmake)
else()
  include(cmake/Install.cmake)
endif()

if(SPLA_SCS_SOURCE)
  add_subdirectory(integrations/scs)
endif()
if(SPLA_HAVE_CUDA AND NOT SKBUILD)
  add_subdirectory(integrations/cusparse-legacy)
endif()
if(TARGET spla_petsc_and_mpi)
  add_subdirectory(integrations/petsc)
endif()
if(SPLA_BUILD_TOOLS)
  add_subdirectory(tools)
  add_subdirectory(bench/cpu)
  add_subdirectory(bench/drop_ins)
  add_subdirectory(bench/petsc)
endif()
if(SPLA_BUILD_TESTS)
  include(cmake/Testing.cmake)
  add_subdirectory(tests)
endif()
spla_report_scs()
spla_report_cuda()
