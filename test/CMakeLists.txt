# Writes bin/pane-lit, which runs lit on files or folders of this tree, and builds test programs.

find_program(PANE_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR})
configure_file(Support/pane-lit.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/pane-lit @ONLY)

pane_add_subdirectories(test/*/*)

add_custom_target(check-pane
  COMMAND ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/pane-lit ${CMAKE_CURRENT_SOURCE_DIR}
  USES_TERMINAL)
