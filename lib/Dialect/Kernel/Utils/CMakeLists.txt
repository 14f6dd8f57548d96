# What the passes on kernels share.

pane_add_library(PaneKernelUtils
  Buffers.cpp
  Form.cpp
  LaneAccesses.cpp
  LaneEmitter.cpp
  LaneIndices.cpp
  Loops.cpp
  Outline.cpp
  Signs.cpp
  LINKS PaneAnalysis PaneKernelIR)
