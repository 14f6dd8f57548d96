# Every decision about a window.

pane_add_library(PaneScheduleTransforms
  Ladder.cpp
  Methods.cpp
  Monoid.cpp
  SeparateWindows.cpp
  LINKS PaneTransforms)
