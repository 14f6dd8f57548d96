add_executable(pane-opt pane-opt.cpp)
target_link_libraries(pane-opt PRIVATE PaneTool)
