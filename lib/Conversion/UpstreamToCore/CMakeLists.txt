pane_add_library(PaneUpstreamToCore
  Inserts.cpp
  Pass.cpp
  Storage.cpp
  Tensor.cpp
  LINKS PaneCoreForm)
