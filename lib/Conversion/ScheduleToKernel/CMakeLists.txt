pane_add_library(PaneScheduleToKernel
  Chain.cpp
  ScansAndTrees.cpp
  ScheduleToKernel.cpp
  Scratch.cpp
  TileSizes.cpp
  Tiles.cpp
  VanHerk.cpp
  LINKS PaneTransforms PaneScheduleTransforms)
