// An op under construction from an HLO instruction.

#ifndef PANE_LIB_IMPORT_HLO_DRAFT_H
#define PANE_LIB_IMPORT_HLO_DRAFT_H

#include "Instructions.h"

namespace mlir::pane::hlo {

/// Each step does nothing once the source has failed.
class Draft {
public:
  Draft(const Scope &scope, const Instruction &instruction);

  bool has(StringRef key) const { return instruction.attributes.contains(key); }
  /// Reads the whole of an attribute that must be there.
  void read(StringRef key, function_ref<void(Cursor &)> reader);
  int64_t readInteger(StringRef key);
  /// An absent list is empty.
  DenseI64ArrayAttr readList(StringRef key);
  func::FuncOp readCallee(Cursor &cursor);
  func::FuncOp readCallee(StringRef key);

  void set(StringRef name, Attribute value) { attributes.set(name, value); }
  void setList(StringRef name, ArrayRef<int64_t> values);
  /// Adds a region that calls `callee` on its arguments, or on `captured`.
  void addRegion(func::FuncOp callee, Value captured = nullptr);
  bool requireOperands(size_t count);
  /// Whether the instruction states its shape, and that is a tensor's.
  bool requireShape();
  void fail(const Twine &message) { source.fail(instruction.opcode, message); }

  /// Builds the op called `name`. Several results become a tuple.
  Value finish(StringRef name, size_t resultCount = 1);

  const Scope &scope;
  const Instruction &instruction;
  Source &source;
  OpBuilder &builder;
  Location loc;
  SmallVector<Value> operands;
  /// Null if the instruction leaves it out.
  Type type;

private:
  NamedAttrList attributes;
  SmallVector<std::unique_ptr<Region>> regions;
};

} // namespace mlir::pane::hlo

#endif // PANE_LIB_IMPORT_HLO_DRAFT_H
