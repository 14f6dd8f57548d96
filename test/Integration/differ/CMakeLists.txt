add_executable(pane-differ pane-differ.cpp Host.cpp Qemu.cpp Rewrites.cpp Way.cpp)
target_link_libraries(pane-differ PRIVATE Pane pane_runtime)
