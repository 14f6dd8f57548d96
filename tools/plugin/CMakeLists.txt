add_library(PanePlugin MODULE Plugin.cpp)
target_compile_definitions(PanePlugin PRIVATE PANE_VERSION="${PROJECT_VERSION}")
target_link_libraries(PanePlugin PRIVATE Pane)
