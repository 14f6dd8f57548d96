# Element types, windows, and builders of upstream ops.

pane_add_library(PaneUtils
  Builders.cpp
  Carry.cpp
  Element.cpp
  ExactFolds.cpp
  ExpandComplex.cpp
  MathLibrary.cpp
  MergeEqualOps.cpp
  NarrowFloats.cpp
  ScalarConvert.cpp
  Simplify.cpp
  Sizes.cpp
  TypeLimits.cpp
  Types.cpp
  Window.cpp
  WindowAttributes.cpp
  LINKS PaneSupport)
