# A script: fails if a file of lib/FOLDER, as PATTERNS finds them, includes a header outside the
# folders in VISIBLE. Otherwise it writes STAMP.

cmake_minimum_required(VERSION 3.25)
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)

file(GLOB files ${PATTERNS})
foreach(file ${files})
  file(STRINGS ${file} lines REGEX "^ *# *include *[\"<]")
  foreach(line ${lines})
    string(REGEX REPLACE "^[^\"<]*[\"<]([^\">]*).*" "\\1" header "${line}")
    if(header MATCHES "^[.][.]/")
      cmake_path(REPLACE_FILENAME file ${header} OUTPUT_VARIABLE path)
      cmake_path(NORMAL_PATH path)
      string(REGEX MATCH "/lib/${FOLDER}/" allowed ${path})
    else()
      cmake_path(GET header PARENT_PATH owner)
      set(allowed TRUE)
      if(owner AND IS_DIRECTORY ${root}/include/${owner} AND NOT owner IN_LIST VISIBLE)
        set(allowed FALSE)
      endif()
    endif()
    if(NOT allowed)
      message(FATAL_ERROR "${file} includes ${header}, but lib/${FOLDER}/CMakeLists.txt does not "
        "link the library of that folder")
    endif()
  endforeach()
endforeach()

list(TRANSFORM files REPLACE " " "\\\\ ")
list(JOIN files " " dependencies)
string(REPLACE " " "\\ " output ${STAMP})
file(WRITE ${STAMP}.d "${output}: ${dependencies}\n")
file(TOUCH ${STAMP})
