# What compare.py loads. It is built on request, since nothing else may need OpenMP.
find_package(OpenMP QUIET COMPONENTS CXX)
if(NOT OpenMP_CXX_FOUND)
  return()
endif()

add_library(cpu_contenders MODULE EXCLUDE_FROM_ALL
            contenders.cpp eigen.cpp matrices.cpp mkl.cpp
            ../generators.cpp ../host_matrix.cpp ../pages.cpp ../parallel.cpp ../pattern.cpp)
target_include_directories(cpu_contenders PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(cpu_contenders PRIVATE libspla::spla Eigen3::Eigen OpenMP::OpenMP_CXX
                                             Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(cpu_contenders PRIVATE -Wl,--no-undefined)
set_target_properties(cpu_contenders PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Eigen has no choice at run time, so it gets all that the building processor has.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=native SPLA_HAVE_MARCH_NATIVE)
if(SPLA_HAVE_MARCH_NATIVE)
  set_source_files_properties(eigen.cpp PROPERTIES COMPILE_OPTIONS -march=native)
endif()
