pane_add_library(PaneScheduleToKernel
  Output.cpp
  ScansAndTrees.cpp
  Scatters.cpp
  ScheduleToKernel.cpp
  Scratch.cpp
  Tiles.cpp
  VanHerk.cpp
  LINKS PaneKernelUtils PaneScheduleTransforms)
