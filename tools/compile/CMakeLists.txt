add_executable(pane-compile pane-compile.cpp)
target_link_libraries(pane-compile PRIVATE PaneTool)
