pane_add_library(PanePaneToLinalg
  PaneToLinalg.cpp
  LINKS PaneScheduleTransforms)
