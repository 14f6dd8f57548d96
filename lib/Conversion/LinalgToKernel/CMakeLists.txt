pane_add_library(PaneLinalgToKernel
  Bufferize.cpp
  Buffers.cpp
  ControlFlow.cpp
  Form.cpp
  HostStores.cpp
  Shapes.cpp
  TensorOps.cpp
  Updates.cpp
  LINKS PaneKernelUtils PaneTransforms)
