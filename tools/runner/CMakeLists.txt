add_executable(pane-runner pane-runner.cpp Arrays.cpp Checks.cpp Run.cpp)
target_link_libraries(pane-runner PRIVATE PaneTool)
