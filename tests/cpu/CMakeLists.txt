# These look inside the library, so they link its objects and not libspla.so.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(cpu_test ${sources} ../planning/patterns.cpp)
target_link_libraries(cpu_test PRIVATE spla_catch spla_core)
target_compile_options(cpu_test PRIVATE -O1)

add_test(NAME cpu_threads COMMAND cpu_test "[threads]")
add_test(NAME cpu_rest COMMAND cpu_test "~[threads]")
