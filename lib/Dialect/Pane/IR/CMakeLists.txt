# The four ops.

pane_add_library(PaneIR
  Canonicalize.cpp
  CanonicalizeWindow.cpp
  PaneDialect.cpp
  PaneOps.cpp
  HEADERS Dialect/Pane
  LINKS PaneAnalysis)
