# Rewrites of maps and of the four ops.

pane_add_library(PaneTransforms
  Fusion.cpp
  IndexingMaps.cpp
  KeepExact.cpp
  Maps.cpp
  LINKS PaneCoreForm PaneKernelIR PaneScheduleIR)
