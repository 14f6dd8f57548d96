# With sanitizers these are libFuzzer targets. Otherwise they run once on each file given.

if(NOT PANE_BUILD_TESTS)
  return()
endif()
if(PANE_SANITIZE)
  # -fsanitize=fuzzer would put libstdc++ before the sanitizers' runtime, which must come first.
  string(REGEX REPLACE "asan(.*)\\.so$" "fuzzer\\1.a" main ${PANE_SANITIZER_RUNTIME})
else()
  add_library(PaneFuzzReplay OBJECT Replay.cpp)
  target_link_libraries(PaneFuzzReplay PRIVATE Pane)
  set(main PaneFuzzReplay)
endif()

foreach(name hlo inline npy)
  add_executable(pane-fuzz-${name} ${name}.cpp)
  target_link_libraries(pane-fuzz-${name} PRIVATE PaneTool ${main})
endforeach()
