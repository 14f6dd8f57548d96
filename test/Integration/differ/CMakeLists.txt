add_executable(pane-differ pane-differ.cpp Rewrites.cpp)
target_link_libraries(pane-differ PRIVATE Pane pane_runtime)
