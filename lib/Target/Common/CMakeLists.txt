# The table of chips, and the pipelines that all of them share.

pane_add_library(PaneTargetCommon
  Chip.cpp
  Pipelines.cpp
  LINKS PaneKernelTransforms PaneLinalgToKernel PanePaneToLinalg PaneScheduleToKernel)
