# Rewrites of kernels and of the host code around them.

pane_add_library(PaneKernelTransforms
  DeviceScalars.cpp
  PlanMemory.cpp
  SinkScalars.cpp
  SplitLoops.cpp
  Legalize/ExpandReal.cpp
  Legalize/LegalizeScalars.cpp
  Vectorize/CacheHints.cpp
  Vectorize/FoldLanes.cpp
  Vectorize/MapLanes.cpp
  Vectorize/PadVectors.cpp
  Vectorize/Transposes.cpp
  Vectorize/VectorizeKernels.cpp
  LINKS PaneKernelUtils PaneScheduleIR)
