# From any program to the core form.

pane_add_library(PaneImport
  AdaptText.cpp
  CheckShapes.cpp
  CheckSupport.cpp
  ClampIndices.cpp
  CustomCalls.cpp
  Entry.cpp
  FlattenTuples.cpp
  InlineCalls.cpp
  Pipeline.cpp
  PrintSupportedOps.cpp
  Program.cpp
  RefineShapes.cpp
  Scanner.cpp
  Shapes.cpp
  SimplifyScalars.cpp
  Text.cpp
  VerifyCoreForm.cpp
  Hlo/Cursor.cpp
  Hlo/Draft.cpp
  Hlo/Instructions.cpp
  Hlo/Literal.cpp
  Hlo/Module.cpp
  Hlo/Syntax.cpp
  LINKS PaneScheduleToPane PaneStableHLOToPane PaneTransforms PaneUpstreamToCore)
