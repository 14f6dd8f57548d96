# Each folder of the compiler is a library that lists what it may use. libPane gathers them.

add_library(PaneOptions INTERFACE)
target_include_directories(PaneOptions INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(PaneOptions SYSTEM INTERFACE
  ${PROJECT_BINARY_DIR}/include ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
target_compile_options(PaneOptions INTERFACE -fno-exceptions -fvisibility-inlines-hidden)

file(CONFIGURE OUTPUT Precompiled.cpp CONTENT "")
add_library(PanePrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
target_link_libraries(PanePrecompiled PRIVATE PaneOptions)
target_precompile_headers(PanePrecompiled PRIVATE cmake/Precompiled.h)

# pane_add_library(NAME SOURCES... [LINKS...] [HEADERS FOLDER]) makes the current folder a part of
# libPane.
function(pane_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADERS" "LINKS")
  add_library(${name} OBJECT ${arg_UNPARSED_ARGUMENTS})
  pane_check_includes(${name} LINKS ${arg_LINKS} HEADERS ${arg_HEADERS})
  target_link_libraries(${name} PRIVATE PaneOptions ${arg_LINKS})
  target_precompile_headers(${name} REUSE_FROM PanePrecompiled)
  add_dependencies(${name} PaneGenerated)
  target_sources(Pane PRIVATE $<TARGET_OBJECTS:${name}>)
  if(PANE_SANITIZE)
    pane_guide_fuzzers()
  endif()
endfunction()
