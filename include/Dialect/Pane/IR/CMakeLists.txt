pane_tablegen(PaneOps.td PaneDialect.h.inc -gen-dialect-decls -dialect=pane)
pane_tablegen(PaneOps.td PaneDialect.cpp.inc -gen-dialect-defs -dialect=pane)
pane_tablegen(PaneOps.td PaneOps.h.inc -gen-op-decls)
pane_tablegen(PaneOps.td PaneOps.cpp.inc -gen-op-defs)
