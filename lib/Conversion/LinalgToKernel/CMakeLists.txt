pane_add_library(PaneLinalgToKernel
  Bufferize.cpp
  Buffers.cpp
  Updates.cpp
  LINKS PaneKernelUtils PaneTransforms)
