set(library $<TARGET_FILE:spla>)

foreach(topic header pin binary)
  spla_add_unittest(abi_${topic} test_${topic} SPLA_LIBRARY=${library} READELF=${CMAKE_READELF}
                    SPLA_SANITIZE=$<BOOL:${SPLA_SANITIZE}>)
endforeach()

add_library(abi_host STATIC host.c)
target_include_directories(abi_host PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(abi_host PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

add_executable(abi_load_cycles load_cycles.c)
target_link_libraries(abi_load_cycles PRIVATE abi_host)
add_test(NAME abi_load_cycles COMMAND abi_load_cycles ${library})

# An audit module lives apart from the program, where no sanitizer's runtime is.
add_library(abi_hide_cuda MODULE hide_cuda.c)
target_compile_options(abi_hide_cuda PRIVATE -fno-sanitize=all)
target_link_options(abi_hide_cuda PRIVATE -fno-sanitize=all)

add_executable(abi_without_cuda without_cuda.c)
target_link_libraries(abi_without_cuda PRIVATE abi_host)
target_compile_definitions(abi_without_cuda PRIVATE BUILT_WITH_CUDA=$<BOOL:${SPLA_HAVE_CUDA}>)
add_test(NAME abi_cpu_never_asks_for_cuda COMMAND abi_without_cuda ${library} cpu)
add_test(NAME abi_works_without_cuda COMMAND abi_without_cuda ${library} gpu)
set_tests_properties(abi_cpu_never_asks_for_cuda abi_works_without_cuda PROPERTIES
                     ENVIRONMENT LD_AUDIT=$<TARGET_FILE:abi_hide_cuda>
                     FAIL_REGULAR_EXPRESSION "cannot be loaded as audit interface")
set_property(TEST abi_cpu_never_asks_for_cuda APPEND PROPERTY FAIL_REGULAR_EXPRESSION "hidden: ")

if(NOT SPLA_SANITIZE) # It replaces malloc, as the sanitizer does.
  add_executable(abi_starved_workers starved_workers.c)
  target_link_libraries(abi_starved_workers PRIVATE abi_host)
  add_test(NAME abi_starved_workers COMMAND abi_starved_workers ${library})
endif()
