# Installs the component Runtime, which needs no LLVM, and the CMake package.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/pane)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Pane)

set_target_properties(pane_runtime PROPERTIES
  EXPORT_NAME Runtime INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)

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

configure_file(cmake/PaneConfig.cmake.in PaneConfig.cmake @ONLY)
write_basic_package_version_file(PaneConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/PaneConfig.cmake ${PROJECT_BINARY_DIR}/PaneConfigVersion.cmake
  DESTINATION ${package} COMPONENT Runtime)
