// The ops of the chlo dialect.

#ifndef PANE_DIALECT_STABLEHLO_CHLO_H
#define PANE_DIALECT_STABLEHLO_CHLO_H

#include "Dialect/StableHLO/Dialects.h"

#define GET_OP_CLASSES
#include "Dialect/StableHLO/Chlo.h.inc"

#endif // PANE_DIALECT_STABLEHLO_CHLO_H
