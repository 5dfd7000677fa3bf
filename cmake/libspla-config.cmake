# Gives the target libspla::spla. The library needs no other package.
include("${CMAKE_CURRENT_LIST_DIR}/libspla-targets.cmake")
