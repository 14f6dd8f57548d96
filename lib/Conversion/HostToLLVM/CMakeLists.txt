pane_add_library(PaneHostToLLVM
  HostToLLVM.cpp
  Polls.cpp
  TaskCalls.cpp
  TripCounts.cpp
  LINKS PaneKernelUtils PaneScheduleIR)
