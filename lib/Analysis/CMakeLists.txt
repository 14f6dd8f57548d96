# Questions about IR: aliasing, reducers and linear indices.

pane_add_library(PaneAnalysis
  Aliasing.cpp
  LinearForm.cpp
  Reducer.cpp
  Selection.cpp
  LINKS PaneUtils)
