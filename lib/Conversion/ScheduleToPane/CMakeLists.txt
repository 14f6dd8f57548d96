pane_add_library(PaneScheduleToPane
  ScheduleToPane.cpp
  LINKS PaneIR PaneScheduleIR)
