# The semantics on APInt and APFloat. It shares no lowering code.

pane_add_library(PaneInterpreter
  Accumulator.cpp
  Bounds.cpp
  ComplexOps.cpp
  ControlFlow.cpp
  Freedom.cpp
  Intervals.cpp
  Machine.cpp
  RealOps.cpp
  Scalar.cpp
  TensorOps.cpp
  Window.cpp
  LINKS PaneIR PaneScheduleIR)
