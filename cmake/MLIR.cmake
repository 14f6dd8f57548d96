# Finds MLIR 22 and defines the functions that Pane's folders share.

find_program(LLVM_CONFIG NAMES llvm-config-22 llvm-config)
if(LLVM_CONFIG)
  execute_process(COMMAND ${LLVM_CONFIG} --prefix
    OUTPUT_VARIABLE llvm_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_package(MLIR REQUIRED CONFIG HINTS ${llvm_prefix})
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "Pane needs MLIR 22, but ${MLIR_DIR} is ${LLVM_PACKAGE_VERSION}")
endif()

# pane_tablegen(FILE.td OUTPUT FLAGS...) runs mlir-tblgen. OUTPUT lands in the build
# tree's twin of the folder that holds FILE.td.
function(pane_tablegen source output)
  cmake_path(ABSOLUTE_PATH source)
  cmake_path(GET source PARENT_PATH folder)
  file(GLOB neighbours ${folder}/*.td)
  cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  set(path ${PROJECT_BINARY_DIR}/${folder}/${output})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_custom_command(OUTPUT ${path}
    COMMAND mlir-tblgen ${ARGN} ${includes} -Iinclude ${source} --write-if-changed -o ${path}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    DEPENDS ${neighbours}
    COMMENT "Generating ${folder}/${output}" VERBATIM)
  string(MAKE_C_IDENTIFIER ${folder}/${output} target)
  add_custom_target(${target} DEPENDS ${path})
  add_dependencies(PaneGenerated ${target})
endfunction()

# Generates Passes.h.inc for each Passes.td, as a group named after its folder, or after its
# dialect if that folder is Transforms.
function(pane_declare_passes)
  file(GLOB_RECURSE tables CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/Passes.td)
  foreach(table ${tables})
    cmake_path(GET table PARENT_PATH folder)
    string(REGEX REPLACE "/Transforms$" "" folder ${folder})
    cmake_path(GET folder FILENAME group)
    pane_tablegen(${table} Passes.h.inc -gen-pass-decls -name ${group})
  endforeach()
endfunction()

# Adds each folder that matches a pattern and has a CMakeLists.txt.
function(pane_add_subdirectories)
  foreach(pattern ${ARGN})
    file(GLOB lists CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${pattern}/CMakeLists.txt)
    foreach(list ${lists})
      cmake_path(GET list PARENT_PATH folder)
      add_subdirectory(${folder})
    endforeach()
  endforeach()
endfunction()
