# Builds with AddressSanitizer and UndefinedBehaviorSanitizer, which stop at the first fault.

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "PANE_SANITIZE needs clang")
endif()

# The runtime is shared, so that Python and mlir-runner can preload it.
execute_process(
  COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
set(PANE_SANITIZER_RUNTIME ${runtime} CACHE FILEPATH "AddressSanitizer's shared runtime")
if(NOT EXISTS ${PANE_SANITIZER_RUNTIME})
  message(FATAL_ERROR "PANE_SANITIZE needs clang's runtimes; on Debian, libclang-rt-22-dev")
endif()
cmake_path(GET PANE_SANITIZER_RUNTIME PARENT_PATH runtime_folder)

add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
# This check reads the bytes before a function, and generated code may start a page.
add_compile_options(-fno-sanitize=function)
add_link_options(-fsanitize=address,undefined -shared-libsan LINKER:-rpath,${runtime_folder})

# The fuzzers are guided by the parsers, and by the rules that verify what those read.
file(GLOB fuzzed
  lib/Import/Hlo/*.cpp lib/Import/FlattenTuples.cpp lib/Import/Text.cpp
  lib/Utils/TypeLimits.cpp lib/Utils/WindowAttributes.cpp
  lib/Dialect/StableHLO/*Rules.cpp lib/Dialect/StableHLO/Elementwise.cpp
  lib/Driver/Array.cpp lib/Driver/ArrayText.cpp lib/Driver/Npy.cpp)

# A file's properties hold only in the folder that sets them, so each library calls this.
function(pane_guide_fuzzers)
  # Unlike -fsanitize=fuzzer-no-link, this can use the precompiled header.
  set_source_files_properties(${fuzzed} PROPERTIES
    COMPILE_OPTIONS -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)
endfunction()
