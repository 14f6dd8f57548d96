target_link_libraries(Pane PUBLIC pane_runtime PRIVATE ${CMAKE_DL_LIBS})
target_link_options(Pane INTERFACE -Wl,--allow-shlib-undefined)
