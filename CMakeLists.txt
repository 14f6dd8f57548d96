cmake_minimum_required(VERSION 3.25)
project(Pane VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

option(PANE_BUILD_COMPILER "Build more than the runtime, which needs no LLVM" ON)
option(PANE_BUILD_TESTS "Build the tests" ON)
option(PANE_SANITIZE "Build with the address and undefined behavior sanitizers" OFF)

find_program(CCACHE ccache)
if(CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  # Without these settings ccache skips files that use a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env
    CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
    ${CCACHE})
endif()

add_compile_options(-Wall -Wextra -Wno-unused-parameter
  $<$<CXX_COMPILER_ID:GNU>:-Wno-missing-field-initializers>
  $<$<CXX_COMPILER_ID:Clang>:-Wno-missing-designated-field-initializers>
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
if(PANE_SANITIZE)
  include(cmake/Sanitize.cmake)
endif()

include(cmake/Layers.cmake)
if(NOT PANE_BUILD_COMPILER)
  add_subdirectory(lib/Runtime)
  include(cmake/InstallRuntime.cmake)
  if(PANE_BUILD_TESTS AND CMAKE_CROSSCOMPILING)
    add_subdirectory(test/AArch64)
  endif()
  return()
endif()

include(cmake/MLIR.cmake)
add_custom_target(PaneGenerated)
pane_add_subdirectories(include/*/* include/*/*/*)
pane_declare_passes()

# The compiler is one library. The runtime is another, which needs no LLVM.
add_library(Pane SHARED)
target_include_directories(Pane PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_include_directories(Pane SYSTEM PUBLIC
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
target_link_libraries(Pane PUBLIC MLIR LLVM pane_runtime PRIVATE ${CMAKE_DL_LIBS})
include(cmake/Libraries.cmake)
add_subdirectory(lib)

pane_add_subdirectories(tools/* python)
if(PANE_BUILD_TESTS)
  pane_add_subdirectories(test)
endif()
include(cmake/Install.cmake)
