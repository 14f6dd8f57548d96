# Rewrites of a GPU's kernels.

pane_add_library(PaneGpuTransforms
  AlignAccesses.cpp
  NarrowIndices.cpp
  LINKS PaneKernelUtils)
