# The op and the attributes of the scheduled form.

pane_add_library(PaneScheduleIR
  VerifySchedule.cpp
  ScheduleDialect.cpp
  ScheduleOps.cpp
  Target.cpp
  LINKS PaneUtils)
