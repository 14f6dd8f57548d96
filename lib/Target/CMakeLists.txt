# Makes all dialects and passes known to MLIR.

pane_add_library(PaneRegistration
  Registration.cpp
  LINKS PaneTargetGPU)
