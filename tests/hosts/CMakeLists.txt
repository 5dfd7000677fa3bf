# Programs that load libspla.so in awkward company, or at awkward times.
add_library(host STATIC host.c)
target_include_directories(host PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(host PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

# add_host(source) builds a program that is named like its file.
function(add_host source)
  get_filename_component(program ${source} NAME_WE)
  add_executable(host_${program} ${source})
  target_link_libraries(host_${program} PRIVATE host)
endfunction()

# add_host_test(name program [argument...]) runs it with the library's path first.
function(add_host_test name program)
  add_test(NAME hosts_${name} COMMAND host_${program} $<TARGET_FILE:spla> ${ARGN})
  set_tests_properties(hosts_${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endfunction()

foreach(source IN ITEMS load_cycles.c forks.c old_strings.cpp)
  get_filename_component(program ${source} NAME_WE)
  add_host(${source})
  add_host_test(${program} ${program})
endforeach()
target_compile_definitions(host_old_strings PRIVATE _GLIBCXX_USE_CXX11_ABI=0)
set_target_properties(host_old_strings PROPERTIES ENABLE_EXPORTS ON)

add_host(exits.c)
foreach(way IN ITEMS abandoned busy late)
  add_host_test(exit_${way} exits ${way})
endforeach()

add_host(openmp.c)
add_host_test(gnu_openmp openmp libgomp.so.1)
add_host_test(llvm_openmp openmp libomp.so.5)
add_host_test(both_openmp openmp libgomp.so.1 libomp.so.5)

# Systems often have no locale but C, so the test makes its own. localedef warns of the categories
# that it leaves out, and says so in its status.
add_host(decimal_comma.c)
add_host_test(decimal_comma decimal_comma)
execute_process(COMMAND localedef -c -f ascii.charmap -i comma.locale ${CMAKE_CURRENT_BINARY_DIR}/comma
                WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} OUTPUT_QUIET ERROR_QUIET)
set_property(TEST hosts_decimal_comma PROPERTY ENVIRONMENT LOCPATH=${CMAKE_CURRENT_BINARY_DIR})

# Copies of NVIDIA's libraries that end the process when they are loaded, and ones that are rubbish.
add_host(broken_cusparse.c)
add_library(deadly_library MODULE deadly_library.c)
foreach(kind IN ITEMS deadly rubbish)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${kind})
  add_host_test(${kind}_cusparse broken_cusparse ${kind})
  set_property(TEST hosts_${kind}_cusparse PROPERTY ENVIRONMENT_MODIFICATION
               LD_LIBRARY_PATH=path_list_prepend:${CMAKE_CURRENT_BINARY_DIR}/${kind})
endforeach()
foreach(name IN ITEMS cusparse.so cusparse.so.12 cublas.so.12 cublas.so.13 cudart.so.12 cudart.so.13)
  file(CREATE_LINK ../libdeadly_library.so ${CMAKE_CURRENT_BINARY_DIR}/deadly/lib${name} SYMBOLIC)
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/rubbish/lib${name} "This is no library.")
endforeach()

# An audit module lives apart from the program, where no sanitizer's runtime is.
add_library(hide_cuda MODULE hide_cuda.c)
target_compile_options(hide_cuda PRIVATE -fno-sanitize=all)
target_link_options(hide_cuda PRIVATE -fno-sanitize=all)

add_host(without_cuda.c)
target_compile_definitions(host_without_cuda PRIVATE BUILT_WITH_CUDA=$<BOOL:${SPLA_HAVE_CUDA}>)
add_host_test(cpu_never_asks_for_cuda without_cuda cpu)
add_host_test(works_without_cuda without_cuda gpu)
set_tests_properties(hosts_cpu_never_asks_for_cuda hosts_works_without_cuda PROPERTIES
                     ENVIRONMENT LD_AUDIT=$<TARGET_FILE:hide_cuda>
                     FAIL_REGULAR_EXPRESSION "cannot be loaded as audit interface")
set_property(TEST hosts_cpu_never_asks_for_cuda APPEND PROPERTY FAIL_REGULAR_EXPRESSION "hidden: ")

add_library(old_driver MODULE old_driver.c)
set_target_properties(old_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY old)
add_host_test(old_driver without_cuda old)
set_property(TEST hosts_old_driver PROPERTY ENVIRONMENT_MODIFICATION
             LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:old_driver>)

if(NOT SPLA_SANITIZE) # It replaces malloc, as the sanitizer does.
  add_host(starved_workers.c)
  add_host_test(starved_workers starved_workers)
endif()
