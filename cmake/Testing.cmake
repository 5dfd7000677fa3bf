# Turns the tests on, with the examples among them.
enable_testing()
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

# spla_add_unittest(name module [VARIABLE=value...]) registers a Python unittest module, or a class
# of one, from the current folder. It gets the build's compilers as CC and CXX.
function(spla_add_unittest name module)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest --verbose ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST ${name} PROPERTY ENVIRONMENT CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER}
                                                 ${ARGN})
endfunction()

add_subdirectory(examples)
add_test(NAME example_c COMMAND example_c)
add_test(NAME example_cpp COMMAND example_cpp)
add_test(NAME example_ctypes
         COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/examples/multiply.py $<TARGET_FILE:spla>)
set_property(TEST example_ctypes PROPERTY ENVIRONMENT ${SPLA_FOREIGN_HOST_ENVIRONMENT})
