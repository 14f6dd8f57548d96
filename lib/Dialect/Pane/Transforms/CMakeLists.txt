# Rewrites of maps and of the four ops.

pane_add_library(PaneTransforms
  Fusion.cpp
  LINKS PaneCoreForm)
