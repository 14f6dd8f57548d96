# Installs a tree that works from any prefix. Its components are Runtime, which needs no LLVM,
# Compiler, and Development, for projects that link the compiler.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(tools pane-compile pane-lsp-server pane-opt pane-runner)
set(headers ${CMAKE_INSTALL_INCLUDEDIR}/pane)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Pane)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(${tools} PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
set_target_properties(Pane PanePlugin pane_runtime PROPERTIES INSTALL_RPATH $ORIGIN)
set_target_properties(${tools} Pane PanePlugin pane_runtime PROPERTIES
  INSTALL_RPATH_USE_LINK_PATH ON)
set_target_properties(pane_runtime PROPERTIES EXPORT_NAME Runtime)
target_compile_features(Pane INTERFACE cxx_std_20)

if(SKBUILD)
  # A wheel would turn the link into a second runtime. A linker script serves -lpane_runtime.
  set(namelink NAMELINK_SKIP)
  set(script ${PROJECT_BINARY_DIR}/wheel/libpane_runtime.so)
  file(GENERATE OUTPUT ${script} CONTENT "INPUT($<TARGET_SONAME_FILE_NAME:pane_runtime>)\n")
  install(FILES ${script} TYPE LIB COMPONENT Runtime)
endif()
install(TARGETS pane_runtime EXPORT PaneRuntime LIBRARY COMPONENT Runtime ${namelink}
  INCLUDES DESTINATION ${headers})
install(DIRECTORY include/Runtime DESTINATION ${headers} COMPONENT Runtime)
install(EXPORT PaneRuntime NAMESPACE Pane:: DESTINATION ${package} COMPONENT Runtime)

install(TARGETS Pane EXPORT PaneLibrary COMPONENT Compiler INCLUDES DESTINATION ${headers})
install(TARGETS ${tools} EXPORT PaneTools COMPONENT Compiler)
install(EXPORT PaneTools NAMESPACE Pane:: DESTINATION ${package} COMPONENT Compiler)

install(TARGETS PanePlugin DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT Development)
install(DIRECTORY include/ ${PROJECT_BINARY_DIR}/include/ DESTINATION ${headers}
  COMPONENT Development
  FILES_MATCHING REGEX "\\.(h|inc|td|def)$" PATTERN CMakeFiles EXCLUDE)
install(EXPORT PaneLibrary NAMESPACE Pane:: DESTINATION ${package} COMPONENT Development)

configure_file(cmake/PaneConfig.cmake.in PaneConfig.cmake @ONLY)
write_basic_package_version_file(PaneConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/PaneConfig.cmake ${PROJECT_BINARY_DIR}/PaneConfigVersion.cmake
  DESTINATION ${package} COMPONENT Runtime)
