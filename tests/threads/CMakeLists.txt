# These look inside the library, so they link its objects and not libspla.so.
add_executable(threads_test cgroup_test.cpp count_test.cpp pool_test.cpp products_test.cpp
                            sleep_test.cpp system_files.cpp)
target_link_libraries(threads_test PRIVATE spla_catch spla_core)
target_compile_options(threads_test PRIVATE -O1)
spla_precompile(threads_test support/catch.hpp)
add_test(NAME threads_test COMMAND threads_test)
set_tests_properties(threads_test PROPERTIES TIMEOUT 300) # A lost wake-up is a hang.
