# Keeps each folder of lib/ to the headers that it may use.

# pane_check_includes(TARGET [LINKS...] [HEADERS FOLDER]) fails the build if a file of the current
# folder includes a header that is not its own, nor reached through LINKS. Its own are those in its
# twin under include/, and in HEADERS.
function(pane_check_includes target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;LINKS")
  cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR
    BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/lib OUTPUT_VARIABLE folder)
  set(visible ${folder} ${arg_HEADERS})
  list(TRANSFORM visible REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/include/\\1/*.h"
    OUTPUT_VARIABLE patterns)
  foreach(link ${arg_LINKS})
    if(NOT TARGET ${link})
      message(FATAL_ERROR "${target} links ${link}, which does not precede it in lib/CMakeLists.txt")
    endif()
    get_target_property(inherited ${link} PANE_VISIBLE_FOLDERS)
    list(APPEND visible ${inherited})
  endforeach()
  list(REMOVE_DUPLICATES visible)
  set_target_properties(${target} PROPERTIES PANE_VISIBLE_FOLDERS "${visible}")

  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(REPLACE_FILENAME source *.h OUTPUT_VARIABLE headers)
    list(APPEND patterns ${source} ${headers})
  endforeach()
  list(REMOVE_DUPLICATES patterns)
  set(script ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake)
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/includes.checked)
  add_custom_command(OUTPUT ${stamp}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} "-DPATTERNS=${patterns}" "-DVISIBLE=${visible}"
      -DSTAMP=${stamp} -P ${script}
    DEPENDS ${script}
    DEPFILE ${stamp}.d
    COMMENT "Checking the includes of lib/${folder}" VERBATIM)
  target_sources(${target} PRIVATE ${stamp})
endfunction()
