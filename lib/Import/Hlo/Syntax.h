// The structure of an HLO module. Attributes and literals stay text.

#ifndef PANE_LIB_IMPORT_HLO_SYNTAX_H
#define PANE_LIB_IMPORT_HLO_SYNTAX_H

#include "Cursor.h"
#include "mlir/IR/BuiltinAttributes.h"

namespace mlir::pane::hlo {

struct Shape {
  /// The element type's name; for a tuple, the opening bracket.
  StringRef element;
  SmallVector<int64_t, 4> sizes;
  /// Empty for the default, row-major layout.
  SmallVector<int64_t, 4> minorToMajor;
  bool isTiled = false;
  std::vector<Shape> members;

  bool isTuple() const { return element == "("; }
};

using Attributes = llvm::SmallDenseMap<StringRef, StringRef>;

struct Instruction {
  StringRef opcode;
  /// People may leave it out where it follows from the operands.
  std::optional<Shape> shape;
  /// Positions in the computation.
  SmallVector<unsigned, 4> operands;
  /// What a constant or a parameter has in place of operands.
  StringRef literal;
  Attributes attributes;
};

struct Computation {
  StringRef name;
  std::vector<Instruction> instructions;
  unsigned root = 0;
};

struct Module {
  StringRef name;
  Attributes attributes;
  /// Each comes after those that it calls.
  std::vector<Computation> computations;
  size_t entry = 0;
};

Module parseModule(Source &source);

/// Reads the elements of a constant.
DenseElementsAttr parseLiteral(Cursor &cursor, RankedTensorType type);

} // namespace mlir::pane::hlo

#endif // PANE_LIB_IMPORT_HLO_SYNTAX_H
