# Builds and checks the core form.

pane_add_library(PaneCoreForm
  CoreBuilder.cpp
  Division.cpp
  StaticTensors.cpp
  Structured.cpp
  LINKS PaneIR)
