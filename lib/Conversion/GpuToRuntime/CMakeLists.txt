pane_add_library(PaneGpuToRuntime
  GpuToRuntime.cpp
  LINKS PaneKernelUtils)
