# The library, its headers, the CMake package and the pkg-config file. None of them holds an
# absolute path, so an installed tree may be moved.
include(CMakePackageConfigHelpers)

install(TARGETS spla EXPORT libspla LIBRARY INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/libspla)
install(EXPORT libspla NAMESPACE libspla:: FILE libspla-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(libspla-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/libspla-config.cmake ${PROJECT_BINARY_DIR}/libspla-config-version.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/libspla.pc.in libspla.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/libspla.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
