if(NOT TARGET spla_command)
  return()
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)

foreach(preloaded IN ITEMS spoiled_product three_parts)
  add_library(spla_${preloaded} MODULE ${preloaded}.cpp)
  target_include_directories(spla_${preloaded} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(spla_${preloaded} PRIVATE ${CMAKE_DL_LIBS})
endforeach()

# spla_add_command_test(name tests) runs a unittest module or class of this folder.
function(spla_add_command_test name tests)
  add_test(NAME command_${name} COMMAND Python3::Interpreter -B -m unittest -v ${tests}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set(environment SPLA_COMMAND=$<TARGET_FILE:spla_command>
                  SPLA_SPOILED_PRODUCT=$<TARGET_FILE:spla_spoiled_product>
                  SPLA_THREE_PARTS=$<TARGET_FILE:spla_three_parts>)
  set_tests_properties(command_${name} PROPERTIES ENVIRONMENT "${environment}"
                                                  SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endfunction()

foreach(name IN ITEMS usage multiply solve info convert spy doctor bench bench_blocks chart gpu)
  spla_add_command_test(${name} test_${name})
endforeach()
if(NOT SPLA_SANITIZE) # A sanitizer does not start under a cap on memory.
  spla_add_command_test(limits test_limits)
endif()
spla_add_command_test(real_matrices_cpu test_real_matrices.OnTheCpu)
spla_add_command_test(real_matrices_gpu test_real_matrices.OnTheGpu)
