spla_add_catch_test(io_test read_test.cpp refusal_test.cpp large_test.cpp write_test.cpp
                    destination_test.cpp collection_test.cpp plain_line_test.cpp fixture.cpp)
target_link_libraries(io_test PRIVATE ZLIB::ZLIB)
spla_precompile(io_test filesystem fstream support/catch.hpp)
spla_sanitize_only_the_library(io_test)

if(SPLA_SANITIZE STREQUAL "thread") # The whole program takes minutes there.
  add_test(NAME io_threads COMMAND io_test "[threads]")
endif()
