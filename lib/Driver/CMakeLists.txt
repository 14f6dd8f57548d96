target_link_libraries(Pane PUBLIC pane_runtime PRIVATE ${CMAKE_DL_LIBS})
