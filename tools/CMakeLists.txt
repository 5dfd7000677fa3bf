include(GNUInstallDirs)

set(bench ${PROJECT_SOURCE_DIR}/bench)
file(GLOB sources CONFIGURE_DEPENDS *.cpp solve/*.cpp spy/*.cpp support/*.cpp ${bench}/*.cpp)
add_executable(spla_command ${sources} ${bench}/gpu/absent.cpp)
spla_precompile(spla_command)
target_include_directories(spla_command PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(spla_command PRIVATE libspla::spla Eigen3::Eigen Threads::Threads
                                           ${CMAKE_DL_LIBS})

# Static cudart, and cuSPARSE through dlopen: the command starts where there is no CUDA library.
if(SPLA_HAVE_CUDA)
  target_sources(spla_command PRIVATE ${bench}/gpu/graph_timer.cpp ${bench}/gpu/read_kernel.cu)
  target_compile_definitions(spla_command PRIVATE SPLA_HAVE_CUDA)
  target_link_libraries(spla_command PRIVATE CUDA::cudart_static)
  find_path(SPLA_CUSPARSE_INCLUDE_DIR cusparse.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  if(SPLA_CUSPARSE_INCLUDE_DIR)
    target_sources(spla_command PRIVATE ${bench}/gpu/cusparse_library.cpp
                                        ${bench}/gpu/cusparse_dense_peers.cpp
                                        ${bench}/gpu/cusparse_peers.cpp ${bench}/gpu/conversions.cu)
    target_include_directories(spla_command SYSTEM PRIVATE ${SPLA_CUSPARSE_INCLUDE_DIR})
    target_compile_definitions(spla_command PRIVATE SPLA_HAVE_CUSPARSE_HEADER)
  else()
    message(STATUS "No cusparse.h: 'spla bench' will not compare with cuSPARSE")
  endif()
endif()

# The command finds the library beside it in the build tree, so the two can be copied together.
# One run path serves both trees: to rewrite it on installing, CMake would pad it with empty
# entries, and the loader takes those for the current folder.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(spla_command PROPERTIES
  OUTPUT_NAME spla
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH "$ORIGIN;$ORIGIN/${bin_to_lib}")
install(TARGETS spla_command RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
