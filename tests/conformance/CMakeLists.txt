file(GLOB sources CONFIGURE_DEPENDS *.cpp harness/*.cpp)
spla_add_catch_test(conformance ${sources})
target_link_libraries(conformance PRIVATE Eigen3::Eigen Threads::Threads ${CMAKE_DL_LIBS})

# Most of the run time is in these loops over elements.
set_source_files_properties(harness/dense.cpp harness/oracle.cpp harness/values.cpp
                            PROPERTIES COMPILE_OPTIONS -O2)
