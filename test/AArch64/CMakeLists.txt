# The Arm side of pane-differ. The preset aarch64 builds it.

add_executable(pane-call Inputs/call.c)
target_link_libraries(pane-call PRIVATE pane_runtime ${CMAKE_DL_LIBS})
cmake_path(GET SLEEF_LIBRARY PARENT_PATH sleef_folder)
target_link_options(pane-call PRIVATE LINKER:-rpath-link,${sleef_folder})
configure_file(Inputs/emulate.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/emulate @ONLY)
