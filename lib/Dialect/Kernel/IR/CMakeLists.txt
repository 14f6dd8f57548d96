# The ops of the kernel form.

pane_add_library(PaneKernelIR
  Builders.cpp
  KernelDialect.cpp
  KernelOps.cpp
  LINKS PaneUtils)
