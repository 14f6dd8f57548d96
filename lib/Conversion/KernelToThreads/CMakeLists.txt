pane_add_library(PaneKernelToThreads
  KernelToThreads.cpp
  LINKS PaneKernelUtils PaneScheduleIR)
