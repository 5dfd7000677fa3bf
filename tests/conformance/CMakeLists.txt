file(GLOB sources CONFIGURE_DEPENDS *.cpp harness/*.cpp)
if(SPLA_SANITIZE STREQUAL "thread") # Only the contract's tests share handles between threads.
  list(FILTER sources INCLUDE REGEX "/(contract_(sharing|process)_test.cpp|harness/[^/]*)$")
  list(FILTER sources EXCLUDE REGEX "/harness/(every_call|layer).cpp$")
endif()
add_executable(conformance ${sources})
target_link_libraries(conformance PRIVATE spla_catch libspla::spla Eigen3::Eigen Threads::Threads
                                          ${CMAKE_DL_LIBS})
target_compile_options(conformance PRIVATE -O1)
spla_precompile(conformance support/catch.hpp)
spla_sanitize_only_the_library(conformance)

# Parts that run side by side. A test belongs to the first whose tag it has, or else to the rest.
# A tag that begins with # names a file.
set(not_taken "~[.]")
foreach(tag IN ITEMS many_tiles layer_orders layer_operands layer_layouts layer bsr softmax
                     large shapes encodings values epilogue matrices bundles tiles panels columns
                     batches batched reversed sampled cg header endurance
                     "#contract_memory_test"
                     "#contract_operands_test" "#contract_results_test" contract)
  string(REGEX REPLACE "^#|_test$" "" name ${tag})
  add_test(NAME conformance_${name} COMMAND conformance --filenames-as-tags "[${tag}]${not_taken}")
  string(APPEND not_taken "~[${tag}]")
endforeach()
add_test(NAME conformance_rest COMMAND conformance --filenames-as-tags "${not_taken}")

# Most of the run time is in these loops over elements.
set_source_files_properties(harness/dense.cpp harness/layer.cpp harness/oracle.cpp
                            harness/values.cpp PROPERTIES COMPILE_OPTIONS -O2)
