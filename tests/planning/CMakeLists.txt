# These look inside the library, so they link its objects and not libspla.so.
add_executable(planning_test choose_format_test.cpp packet_choice_test.cpp packet_layout_test.cpp
                             patterns.cpp rounding_test.cpp)
target_link_libraries(planning_test PRIVATE spla_catch spla_core)
target_compile_options(planning_test PRIVATE -O1)
add_test(NAME planning_test COMMAND planning_test)
