# The table of chips, and the pipelines that all of them share.

pane_add_library(PaneTargetCommon
  Backends.cpp
  Chip.cpp
  CpuChips.cpp
  Pipelines.cpp
  Selects.cpp
  LINKS PaneKernelTransforms PaneLinalgToKernel PanePaneToLinalg PaneScheduleToKernel)
