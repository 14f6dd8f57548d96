# Load, compile, call: the API behind the tools and Python.

pane_add_library(PaneDriver
  Array.cpp
  ArrayText.cpp
  CInterface.cpp
  Compare.cpp
  Compilation.cpp
  DiskCache.cpp
  Emit.cpp
  Executable.cpp
  Fingerprint.cpp
  Invocation.cpp
  Npy.cpp
  OutputFiles.cpp
  Program.cpp
  RandomArray.cpp
  ResultChecker.cpp
  Resume.cpp
  Serialized.cpp
  Target.cpp
  LINKS PaneInterpreter PaneRegistration)
