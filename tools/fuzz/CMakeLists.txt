# With sanitizers these are libFuzzer targets. Otherwise they run once on each file given.

if(NOT PANE_BUILD_TESTS)
  return()
endif()
if(NOT PANE_SANITIZE)
  add_library(PaneFuzzReplay OBJECT Replay.cpp)
  target_link_libraries(PaneFuzzReplay PRIVATE Pane)
endif()

foreach(name hlo inline npy)
  add_executable(pane-fuzz-${name} ${name}.cpp)
  target_link_libraries(pane-fuzz-${name} PRIVATE PaneTool)
  if(PANE_SANITIZE)
    target_link_options(pane-fuzz-${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_link_libraries(pane-fuzz-${name} PRIVATE PaneFuzzReplay)
  endif()
endforeach()
