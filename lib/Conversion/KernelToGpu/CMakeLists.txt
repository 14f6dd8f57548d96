pane_add_library(PaneKernelToGpu
  Blocks.cpp
  KernelToGpu.cpp
  LaneGroups.cpp
  SeparateBuffers.cpp
  WarpFolds.cpp
  LINKS PaneGpuTransforms PaneKernelUtils PaneScheduleIR)
