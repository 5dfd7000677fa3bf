# spla_precompile(target [header...]) parses the standard library, and these headers, once for all
# of the target's C++ files. That is a third of a small file's time.
function(spla_precompile target)
  if(CMAKE_CXX_COMPILER_LAUNCHER) # ccache would then cache nothing.
    return()
  endif()
  foreach(header IN ITEMS algorithm array atomic cmath complex functional map memory mutex numeric
                          optional random span sstream string variant vector ${ARGN})
    target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
  endforeach()
  cmake_language(EVAL CODE "cmake_language(DEFER CALL spla_exempt_own_options ${target})")
endfunction()

# GCC can crash on a header that was precompiled with other options than the file's.
function(spla_exempt_own_options target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    get_source_file_property(options ${source} COMPILE_OPTIONS)
    if(options)
      set_property(SOURCE ${source} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
    endif()
  endforeach()
endfunction()
