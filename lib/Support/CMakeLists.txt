# Errors, limits and files.

pane_add_library(PaneSupport
  Error.cpp
  Files.cpp
  Limits.cpp
  LINKS pane_runtime)
