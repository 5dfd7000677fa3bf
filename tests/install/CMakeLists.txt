set(cmake CMAKE=${CMAKE_COMMAND} "CMAKE_GENERATOR=${CMAKE_GENERATOR}")
spla_add_unittest(configure_without_nvcc test_configure.UnsuitableNvccTest ${cmake}
                  Eigen3_DIR=${Eigen3_DIR})
spla_add_unittest(configure_without_packages test_configure.MissingPackageTest ${cmake})
spla_add_unittest(configure_without_scs test_configure.MissingScsTest ${cmake}
                  Eigen3_DIR=${Eigen3_DIR})
spla_add_unittest(configure_architectures test_configure.ArchitecturesTest ${cmake})
spla_add_unittest(run_on_a_bare_machine test_run)

# A sanitized library is not one to install: an ordinary program cannot link it.
if(SPLA_SANITIZE)
  return()
endif()

# One at a time, since each `cmake --install` rewrites the build's manifest.
foreach(case Layout CMakePackage PkgConfig)
  spla_add_unittest(install_${case} test_install.${case}Test ${cmake}
                    SPLA_BUILD=${PROJECT_BINARY_DIR} SPLA_VERSION=${PROJECT_VERSION}
                    SPLA_LIBDIR=${CMAKE_INSTALL_LIBDIR} SPLA_TOOLS=$<BOOL:${SPLA_BUILD_TOOLS}>
                    SPLA_SCS=$<TARGET_EXISTS:spla_scs> SPLA_PETSC=$<TARGET_EXISTS:spla_petsc>
                    MPICC=${MPI_C_COMPILER}
                    SPLA_LEGACY=$<TARGET_EXISTS:spla_cusparse_legacy> CUDA_INCLUDES=${cuda_includes})
  set_tests_properties(install_${case} PROPERTIES RESOURCE_LOCK install_manifest)
endforeach()
set_tests_properties(install_PkgConfig PROPERTIES SKIP_REGULAR_EXPRESSION "pkg-config is missing")
