pane_add_library(PaneUpstreamToCore
  Inserts.cpp
  Linalg.cpp
  Pass.cpp
  Storage.cpp
  Tensor.cpp
  LINKS PaneCoreForm)
