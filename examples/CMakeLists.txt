# Also a project of its own: copy this folder, and build it against an installed libspla.
cmake_minimum_required(VERSION 3.22)
project(libspla_examples LANGUAGES C CXX)

if(NOT TARGET libspla::spla)
  find_package(libspla 1.0 REQUIRED)
endif()

add_executable(example_c multiply.c)
target_link_libraries(example_c PRIVATE libspla::spla)

add_executable(example_cpp multiply.cpp)
target_link_libraries(example_cpp PRIVATE libspla::spla)
target_compile_features(example_cpp PRIVATE cxx_std_17)

add_executable(example_pdhg pdhg.c)
target_link_libraries(example_pdhg PRIVATE libspla::spla m)
add_test(NAME example_pdhg COMMAND example_pdhg)

find_package(Eigen3 QUIET NO_MODULE)
if(Eigen3_FOUND AND Eigen3_VERSION VERSION_GREATER_EQUAL 3.4)
  add_executable(example_eigen heat_eigen.cpp)
  target_link_libraries(example_eigen PRIVATE libspla::spla Eigen3::Eigen)
  target_compile_features(example_eigen PRIVATE cxx_std_17)
  add_test(NAME example_eigen COMMAND example_eigen)
endif()
