# A second libspla.so.0 for run.sh, whose only GPU code is PTX for the oldest architecture. On a new
# GPU it takes the paths that old ones take. It shares the host objects, and is built on request.
if(NOT SPLA_HAVE_CUDA)
  return()
endif()

spla_list_toolkit_architectures(known)
list(GET known 0 oldest)
set(lowest_ptx ${oldest}-virtual)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/architectures.txt ${lowest_ptx})

# device.cpp holds the names of the architectures.
file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cuda/*.cu
                                    ${PROJECT_SOURCE_DIR}/cuda/tiles/*.cu)
add_library(spla_lowest_ptx SHARED EXCLUDE_FROM_ALL ${kernels} ${PROJECT_SOURCE_DIR}/cuda/device.cpp
            "$<FILTER:$<TARGET_OBJECTS:spla_core>,EXCLUDE,([.]cu[.]o|/cuda/device[.]cpp[.]o|[.][gp]ch)$>"
            $<TARGET_OBJECTS:spla_hopper>)
add_dependencies(spla_lowest_ptx spla_core)
target_compile_definitions(spla_lowest_ptx PRIVATE SPLA_HAVE_CUDA
                                                   "SPLA_CUDA_ARCHITECTURES=\"${lowest_ptx}\"")
foreach(property IN ITEMS INCLUDE_DIRECTORIES LINK_LIBRARIES)
  get_target_property(value spla_core ${property})
  set_property(TARGET spla_lowest_ptx PROPERTY ${property} ${value})
endforeach()
target_link_options(spla_lowest_ptx PRIVATE $<TARGET_PROPERTY:spla,LINK_OPTIONS>)
set_target_properties(spla_lowest_ptx PROPERTIES CUDA_ARCHITECTURES ${lowest_ptx}
                      OUTPUT_NAME spla SOVERSION 0 LINKER_LANGUAGE CXX EXPORT_COMPILE_COMMANDS OFF)

target_sources(conformance PRIVATE expected_build.cpp)
# The new kind of run path comes after LD_LIBRARY_PATH.
target_link_options(conformance PRIVATE -Wl,--enable-new-dtags)

add_test(NAME lowest_ptx_refuses_another_library COMMAND conformance --list-tags)
set_tests_properties(lowest_ptx_refuses_another_library PROPERTIES
                     ENVIRONMENT SPLA_EXPECT_ARCHITECTURES=another
                     PASS_REGULAR_EXPRESSION "^SPLA_EXPECT_ARCHITECTURES is 'another',[^\n]*\n$")
