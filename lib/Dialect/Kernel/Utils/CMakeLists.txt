# What the passes on kernels share.

pane_add_library(PaneKernelUtils
  Buffers.cpp
  Form.cpp
  LaneEmitter.cpp
  Loops.cpp
  Outline.cpp
  LINKS PaneAnalysis PaneKernelIR)
