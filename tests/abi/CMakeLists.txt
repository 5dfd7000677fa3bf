foreach(topic header pin binary baseline)
  spla_add_unittest(abi_${topic} test_${topic} SPLA_LIBRARY=$<TARGET_FILE:spla>
                    READELF=${CMAKE_READELF} SPLA_SANITIZE=$<BOOL:${SPLA_SANITIZE}>)
endforeach()

# It gets the library's file alone, so that it cannot see today's header.
add_executable(abi_frozen_client frozen/client.c)
add_dependencies(abi_frozen_client spla)
target_link_libraries(abi_frozen_client PRIVATE $<TARGET_LINKER_FILE:spla>)
target_link_options(abi_frozen_client PRIVATE -Wl,-z,now)
set_target_properties(abi_frozen_client PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF
                                                   BUILD_RPATH $<TARGET_FILE_DIR:spla>)
add_test(NAME abi_frozen_client COMMAND abi_frozen_client frozen_client.mtx)
