# Installs a tree that works from any prefix. Its components are Runtime, which needs no LLVM,
# Compiler, and Development, for projects that link the compiler.

include(cmake/InstallRuntime.cmake)

set(tools pane-compile pane-lsp-server pane-opt pane-runner)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(${tools} PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
set_target_properties(Pane PanePlugin PROPERTIES INSTALL_RPATH $ORIGIN)
set_target_properties(${tools} Pane PanePlugin PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
target_compile_features(Pane INTERFACE cxx_std_20)

install(TARGETS Pane EXPORT PaneLibrary COMPONENT Compiler INCLUDES DESTINATION ${headers})
set_target_properties(pane_sim_cuda pane_sim_hip PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS pane_sim_cuda pane_sim_hip
  LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/sim COMPONENT Compiler)
install(FILES ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/sim/libcuda.so.1
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/sim COMPONENT Compiler)
install(TARGETS ${tools} EXPORT PaneTools COMPONENT Compiler)
install(EXPORT PaneTools NAMESPACE Pane:: DESTINATION ${package} COMPONENT Compiler)

install(TARGETS PanePlugin DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT Development)
install(DIRECTORY include/ ${PROJECT_BINARY_DIR}/include/ DESTINATION ${headers}
  COMPONENT Development
  FILES_MATCHING REGEX "\\.(h|inc|td|def)$" PATTERN CMakeFiles EXCLUDE)
install(EXPORT PaneLibrary NAMESPACE Pane:: DESTINATION ${package} COMPONENT Development)
