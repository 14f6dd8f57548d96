# What the passes on kernels share.

pane_add_library(PaneKernelUtils
  LaneEmitter.cpp
  Loops.cpp
  Outline.cpp
  LINKS PaneAnalysis)
