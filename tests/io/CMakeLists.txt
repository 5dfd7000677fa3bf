spla_add_catch_test(io_test read_test.cpp refusal_test.cpp large_test.cpp write_test.cpp
                    destination_test.cpp collection_test.cpp fixture.cpp)
target_link_libraries(io_test PRIVATE ZLIB::ZLIB)
