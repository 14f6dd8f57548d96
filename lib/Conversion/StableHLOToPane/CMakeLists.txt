pane_add_library(PaneStableHLOToPane
  Checks.cpp
  ControlFlow.cpp
  DynamicWindows.cpp
  Elementwise.cpp
  Functions.cpp
  Indexing.cpp
  Movement.cpp
  Pads.cpp
  Pass.cpp
  PoolGradients.cpp
  Reductions.cpp
  ScalarRules.cpp
  Scans.cpp
  SizeOperands.cpp
  SumOfSizes.cpp
  LINKS PaneCoreForm PaneStableHLO)
