set(library $<TARGET_FILE:spla>)

foreach(topic header pin binary)
  spla_add_unittest(abi_${topic} test_${topic} SPLA_LIBRARY=${library} READELF=${CMAKE_READELF}
                    SPLA_SANITIZE=$<BOOL:${SPLA_SANITIZE}>)
endforeach()
