# Rewrites of maps and of the four ops.

pane_add_library(PaneTransforms
  CanonicalizeOps.cpp
  Epilogues.cpp
  FoldConcatenations.cpp
  FuseMaps.cpp
  Fusion.cpp
  Hoist.cpp
  IndexingMaps.cpp
  KeepExact.cpp
  Maps.cpp
  MergeWindows.cpp
  ShrinkUpdates.cpp
  LINKS PaneCoreForm PaneKernelIR PaneScheduleIR)
