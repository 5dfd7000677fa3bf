find_package(Catch2 REQUIRED)

# Test programs are built on one machine and run on another, which has the GPU.
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_library(spla_catch INTERFACE)
target_include_directories(spla_catch INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(spla_catch INTERFACE SPLA_CATCH_MAJOR=${Catch2_VERSION_MAJOR}
                                                "SPLA_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
if(Catch2_VERSION_MAJOR GREATER_EQUAL 3)
  target_link_libraries(spla_catch INTERFACE Catch2::Catch2WithMain)
else()
  add_library(spla_catch_main STATIC support/catch_main.cpp)
  target_compile_options(spla_catch_main PRIVATE -O0 -fno-sanitize=all)
  target_link_libraries(spla_catch_main PUBLIC Catch2::Catch2)
  target_link_libraries(spla_catch INTERFACE spla_catch_main)
endif()

# spla_add_catch_test(name sources...) builds a Catch2 program and registers it with CTest.
function(spla_add_catch_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE spla_catch libspla::spla)
  # Tests spend their time in the library, and compile much faster so.
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

list(JOIN CUDAToolkit_INCLUDE_DIRS ":" cuda_includes) # for tests that compile programs

# Each folder with a CMakeLists.txt is a suite.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
