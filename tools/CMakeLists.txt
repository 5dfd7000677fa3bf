include(GNUInstallDirs)

file(GLOB sources CONFIGURE_DEPENDS *.cpp ../bench/*.cpp)
add_executable(spla_command ${sources})
target_include_directories(spla_command PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(spla_command PRIVATE libspla::spla Threads::Threads)

# The command finds the library beside it in the build tree, so the two can be copied together.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(spla_command PROPERTIES
  OUTPUT_NAME spla
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  BUILD_RPATH_USE_ORIGIN ON
  INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
install(TARGETS spla_command RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
