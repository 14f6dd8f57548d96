# Errors, limits, files and number formats.

pane_add_library(PaneSupport
  Error.cpp
  Files.cpp
  Formats.cpp
  Limits.cpp
  LINKS pane_runtime)
