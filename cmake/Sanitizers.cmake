set(SPLA_SANITIZE OFF CACHE STRING
    "AddressSanitizer and UBSan (ON), those and clang's libFuzzer (fuzzer), or ThreadSanitizer (thread)")

# What a program that was not built here, such as Python, needs in order to load the library.
set(SPLA_FOREIGN_HOST_ENVIRONMENT "")

if(SPLA_SANITIZE STREQUAL "thread")
  add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:-fsanitize=thread>)
  add_link_options(-fsanitize=thread)
elseif(SPLA_SANITIZE)
  set(spla_sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all
                           -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  if(SPLA_SANITIZE STREQUAL "fuzzer")
    list(APPEND spla_sanitizer_flags -fsanitize=fuzzer-no-link)
  endif()
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${spla_sanitizer_flags}>")
  add_link_options(-fsanitize=address,undefined)

  # ASan must come first, and must find the C++ runtime when it starts.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libasan.so
                  OUTPUT_VARIABLE spla_asan_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(SPLA_FOREIGN_HOST_ENVIRONMENT "LD_PRELOAD=${spla_asan_runtime}:libstdc++.so.6"
                                    ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1)
endif()

# For a large test that sees only spla.h. It builds and runs several times faster, and its arrays
# are still fenced. ThreadSanitizer must see every thread's waits, so it gets no such exception.
function(spla_sanitize_only_the_library target)
  if(SPLA_SANITIZE)
    target_compile_definitions(${target} PRIVATE SANITIZER_OWNS_MALLOC)
  endif()
  if(SPLA_SANITIZE AND NOT SPLA_SANITIZE STREQUAL "thread")
    target_compile_options(${target} PRIVATE -fno-sanitize=all -g0)
  endif()
endfunction()
