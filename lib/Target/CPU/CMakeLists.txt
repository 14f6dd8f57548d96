# From kernels to machine code for a CPU.

pane_add_library(PaneTargetCPU
  Arm.cpp
  Avx512.cpp
  CodeGen.cpp
  EntryPoint.cpp
  Jit.cpp
  Pipeline.cpp
  LINKS PaneGpuToRuntime PaneHostToLLVM PaneKernelToThreads PaneTargetCommon)
