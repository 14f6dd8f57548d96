# Every decision about a window.

pane_add_library(PaneScheduleTransforms
  Chain.cpp
  Dilation.cpp
  Doubling.cpp
  Methods.cpp
  Monoid.cpp
  NormalizeReducers.cpp
  Scatter.cpp
  SeparateWindows.cpp
  TileSizes.cpp
  TileWindows.cpp
  WithoutScratch.cpp
  LINKS PaneScheduleIR PaneTransforms)
