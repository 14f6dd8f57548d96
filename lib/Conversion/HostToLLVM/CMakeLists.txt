pane_add_library(PaneHostToLLVM
  HostToLLVM.cpp
  MathCalls.cpp
  Polls.cpp
  TaskCalls.cpp
  TripCounts.cpp
  LINKS PaneKernelUtils PaneScheduleIR)
