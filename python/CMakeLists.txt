# The package `pane`. In a build tree it is importable with PYTHONPATH=build/python.

# scripts/build leaves this file once it has installed what the file lists.
set(venv ${PROJECT_BINARY_DIR}/venv)
if(EXISTS ${venv}/requirements.txt AND NOT SKBUILD)
  set(Python_EXECUTABLE ${venv}/bin/python CACHE FILEPATH "The Python to build the package for")
endif()
if(NOT Python_EXECUTABLE)
  message(STATUS "Not building the Python package: Python_EXECUTABLE is not set")
  return()
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

function(pane_find_python_package package variable)
  execute_process(COMMAND ${Python_EXECUTABLE} -c
    "import importlib.util as u; print(u.find_spec('${package}').submodule_search_locations[0])"
    OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(NOT folder)
    message(FATAL_ERROR "The Python package needs ${package} in ${Python_EXECUTABLE}")
  endif()
  set(${variable} ${folder} PARENT_SCOPE)
endfunction()

pane_find_python_package(nanobind nanobind_folder)
pane_find_python_package(jaxlib jaxlib_folder)
find_package(nanobind CONFIG REQUIRED HINTS ${nanobind_folder}/cmake)

# With nanobind's core in a package of its own, one module serves every Python from 3.11 on.
nanobind_add_module(_core NB_SUPPRESS_WARNINGS NOMINSIZE NB_DOMAIN pane
  BACKEND_MODULE nanobind_backend BACKEND_PYPI nanobind_backend STABLE_ABI_VERSION 3.11
  src/Append.cpp src/Arrays.cpp src/Calls.cpp src/Compile.cpp src/Gil.cpp
  src/Interrupts.cpp src/KernelCache.cpp src/OpenMpTeam.cpp src/Programs.cpp
  src/Rehearsal.cpp src/Xla.cpp)
target_compile_definitions(_core PRIVATE PANE_VERSION="${PROJECT_VERSION}")
target_include_directories(_core SYSTEM PRIVATE ${jaxlib_folder}/include)
target_link_libraries(_core PRIVATE Pane)

set(package ${PROJECT_BINARY_DIR}/python/pane)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package}
  INSTALL_RPATH $ORIGIN/lib INSTALL_RPATH_USE_LINK_PATH ON)
# Python would prefer a module that an older build has left.
file(GLOB stale ${package}/_core.cpython-*)
if(stale)
  file(REMOVE ${stale})
endif()
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/pane
  pane/*.py pane/*.pyi pane/py.typed)
foreach(file ${files})
  cmake_path(GET file PARENT_PATH folder)
  file(MAKE_DIRECTORY ${package}/${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/pane/${file} ${package}/${file} SYMBOLIC)
endforeach()

install(TARGETS _core DESTINATION . COMPONENT Python EXCLUDE_FROM_ALL)
