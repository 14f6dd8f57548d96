# Builds and checks the core form.

pane_add_library(PaneCoreForm
  CoreBuilder.cpp
  Division.cpp
  Extents.cpp
  Reshape.cpp
  ShapeChecks.cpp
  Starts.cpp
  Structured.cpp
  TypeChecks.cpp
  LINKS PaneScheduleIR PaneIR)
