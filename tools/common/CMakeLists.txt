add_library(PaneToolFlags OBJECT Flags.cpp)
target_compile_definitions(PaneToolFlags PRIVATE PANE_VERSION="${PROJECT_VERSION}")
target_include_directories(PaneToolFlags PUBLIC .)
target_link_libraries(PaneToolFlags PUBLIC Pane)
