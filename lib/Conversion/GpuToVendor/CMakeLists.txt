pane_add_library(PaneGpuToVendor
  LowerExactGpuOps.cpp
  LINKS PaneKernelUtils)
