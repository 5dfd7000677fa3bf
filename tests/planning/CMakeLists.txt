# These look inside the library, so they link its objects and not libspla.so.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(planning_test ${sources})
target_link_libraries(planning_test PRIVATE spla_catch spla_core)
target_compile_options(planning_test PRIVATE -O1)
spla_precompile(planning_test support/catch.hpp)

foreach(tag IN ITEMS layout bytes choice)
  add_test(NAME planning_${tag} COMMAND planning_test "[${tag}]")
endforeach()
add_test(NAME planning_rest COMMAND planning_test "~[layout]~[bytes]~[choice]")

# They name only the overrides that they force.
set_source_files_properties(bundle_choice_test.cpp bundle_layout_test.cpp
                            PROPERTIES COMPILE_OPTIONS -Wno-missing-field-initializers)
