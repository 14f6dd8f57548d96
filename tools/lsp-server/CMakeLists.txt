add_executable(pane-lsp-server pane-lsp-server.cpp)
target_link_libraries(pane-lsp-server PRIVATE PaneTool)
