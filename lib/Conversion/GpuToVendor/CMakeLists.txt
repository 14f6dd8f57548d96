pane_add_library(PaneGpuToVendor
  Float8.cpp
  LowerExactGpuOps.cpp
  LINKS PaneKernelUtils)
