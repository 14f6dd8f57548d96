# The subset of StableHLO that Pane parses.

pane_add_library(PaneStableHLO
  Annotations.cpp
  Chlo.cpp
  Dialects.cpp
  DynamicRules.cpp
  Elementwise.cpp
  IndexingRules.cpp
  Ops.cpp
  RegionRules.cpp
  Rules.cpp
  ShapeRules.cpp
  LINKS PaneUtils)
