pane_add_library(PaneLinalgToKernel
  Bufferize.cpp
  Buffers.cpp
  Form.cpp
  Shapes.cpp
  Updates.cpp
  LINKS PaneKernelUtils PaneTransforms)
