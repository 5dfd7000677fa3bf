# The CPU's tests by themselves, for a cross compiler: static, and with no library of the target's.
cmake_minimum_required(VERSION 3.22)
project(libspla_neon LANGUAGES CXX)

set(root ${PROJECT_SOURCE_DIR}/../../..)
file(GLOB_RECURSE core CONFIGURE_DEPENDS ${root}/src/*.cpp)
list(FILTER core EXCLUDE REGEX "/src/io/|/nvidia_driver")
file(GLOB tests CONFIGURE_DEPENDS ../*.cpp)
set(catch_main ${root}/tests/support/catch_main.cpp)
add_executable(cpu_test ${core} ${tests} ${root}/tests/planning/patterns.cpp ${catch_main})

# Both are headers alone. Links to them keep the rest of this machine's headers out of the search.
find_path(EIGEN_PARENT Eigen/Core PATH_SUFFIXES eigen3 REQUIRED)
find_path(CATCH_PARENT catch2/catch.hpp REQUIRED)
file(CREATE_LINK ${EIGEN_PARENT}/Eigen ${PROJECT_BINARY_DIR}/Eigen SYMBOLIC)
file(CREATE_LINK ${CATCH_PARENT}/catch2 ${PROJECT_BINARY_DIR}/catch2 SYMBOLIC)

target_include_directories(cpu_test PRIVATE ${root}/include ${root}/src ${root}/tests)
target_include_directories(cpu_test SYSTEM PRIVATE ${PROJECT_BINARY_DIR})
target_compile_definitions(cpu_test PRIVATE SPLA_CATCH_MAJOR=2)
target_compile_options(cpu_test PRIVATE -std=c++20 -O1 -Wall -Wextra -Wno-psabi -ffp-contract=off)
include(${root}/cmake/PrecompiledHeaders.cmake)
spla_precompile(cpu_test)
# The tests never run the dense routines, and Catch2 hardly.
set_source_files_properties(${catch_main} ${root}/src/cpu/blas.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(${root}/src/cpu/vectors/neon.cpp PROPERTIES COMPILE_OPTIONS -O3)
target_link_options(cpu_test PRIVATE -static -pthread)
