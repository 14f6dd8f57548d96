# From kernels to binaries for a GPU.

pane_add_library(PaneTargetGPU
  Binary.cpp
  Pipelines.cpp
  Safeguards.cpp
  Toolkit.cpp
  LINKS PaneGpuToVendor PaneImport PaneKernelToGpu PaneTargetCPU)
