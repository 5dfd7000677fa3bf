# The manual's examples in Python are run by tests/python/test_docs.py.
spla_add_unittest(docs_pages test_pages)

set(examples ${CMAKE_CURRENT_BINARY_DIR}/examples)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT ${examples}/written DEPENDS pages.py ${pages}
                   COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/pages.py ${examples})
add_custom_target(docs_examples DEPENDS ${examples}/written)

function(add_docs_test source)
  get_filename_component(name ${source} NAME_WE)
  add_executable(docs_${name} ${source})
  add_dependencies(docs_${name} docs_examples)
  set_property(SOURCE ${source} PROPERTY OBJECT_DEPENDS ${examples}/written)
  target_include_directories(docs_${name} PRIVATE ${examples})
  target_compile_options(docs_${name} PRIVATE -O0)
  target_link_libraries(docs_${name} PRIVATE ${ARGN})
  add_test(NAME docs_${name} COMMAND docs_${name})
endfunction()

add_docs_test(in_c.c libspla::spla)
add_docs_test(in_cpp.cpp libspla::spla)
add_docs_test(with_eigen.cpp libspla::spla Eigen3::Eigen)
if(TARGET spla_petsc)
  add_docs_test(with_petsc.c libspla::petsc)
endif()
