// Builds the function on buffers that replaces one on tensors.

#ifndef PANE_LIB_CONVERSION_LINALGTOKERNEL_BUFFERIZER_H
#define PANE_LIB_CONVERSION_LINALGTOKERNEL_BUFFERIZER_H

#include "Analysis/Aliasing.h"
#include "Shapes.h"
#include "Utils/FreshNames.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::pane {

inline Values getTensors(ValueRange values) {
  return llvm::filter_to_vector(values, isTensor);
}

inline Values getScalars(ValueRange values) {
  return llvm::filter_to_vector(values, std::not_fn(isTensor));
}

/// The new function is built beside the old one, whose tensors stay intact for
/// the liveness questions that decide what runs in place. A *place* is the
/// buffer in which a loop, a branch or the function must leave a tensor.
class Bufferizer {
public:
  Bufferizer(func::FuncOp old, FreshNames &constantNames)
      : b(old.getLoc(), old), old(old), constantNames(constantNames),
        extents(old) {}

  void run(FreshNames &shapeNames);

private:
  // The function and its buffers, in Bufferize.cpp.

  /// Builds every size in the old function first, so that it is converted
  /// before it is needed.
  void measureTensors();
  func::FuncOp buildSignature();
  /// A donated argument may share a buffer with the result that starts as its
  /// copy. Other copies of it are ordinary ones.
  void settleDonations(func::FuncOp function);

  /// What old values, and the sizes of an old tensor, are in the new function.
  Value lookup(Value value) { return mapping.lookup(value); }
  Values lookup(ValueRange values);
  Sizes lookupSizes(Value tensor);

  Value allocate(Value tensor);
  Value copyDonated(Value argument);
  /// A buffer with the contents of `use` that its owner may overwrite.
  Value acquire(OpOperand &use);

  /// Converts all but the terminator, and gives the terminator's old operands.
  ValueRange convert(Block &block);

  // TensorOps.cpp

  void convert(linalg::GenericOp map);
  void convert(tensor::InsertSliceOp update);
  void convert(tensor::InsertOp insert);
  void convert(tensor::FromElementsOp list);
  void convert(arith::ConstantOp constant);
  void convertOther(Operation *op);
  /// A kernel that stores the elements of `map` in `targets`, at `offsets` if
  /// there are any.
  void buildKernel(linalg::GenericOp map, ValueRange targets,
                   const Sizes &targetShape, ValueRange offsets,
                   bool isRepeatable);
  /// Points the new op `root` at the new function's scalars and buffers.
  void adopt(Operation *root);
  /// Turns the reads of old tensors in the new op `root` into loads.
  void convertReads(Operation *root);
  Value load(Value tensor, ValueRange indices);
  void store(Value element, Value tensor, ValueRange indices);

  // ControlFlow.cpp

  void convert(scf::IfOp branch);
  void convert(scf::ForOp loop);
  void convert(scf::WhileOp loop);
  void copyIfUpdatedIn(BlockArgument argument, scf::IfOp branch);
  Values acquireTensors(MutableArrayRef<OpOperand> uses);
  /// Maps the tensors among `olds` to `buffers`, and the rest to `scalars`.
  void bind(ValueRange olds, ValueRange buffers, ValueRange scalars);
  /// Ends a region: tensors go to their places, and scalars are yielded.
  void yield(ValueRange olds, ValueRange places);

  struct Measure {
    Sizes sizes;
    Size elements;
  };

  ImplicitLocOpBuilder b;
  func::FuncOp old;
  FreshNames &constantNames;
  ArgumentExtents extents;
  ValueRange extentArguments;
  /// For each tensor with a `?`, in values of the old function.
  DenseMap<Value, Measure> measures;
  /// Old scalars to new scalars, and old tensors to buffers.
  IRMapping mapping;
  /// The buffers that were updated in place, and the donated arguments that
  /// were copied.
  Values overwritten, donated;
};

} // namespace mlir::pane

#endif // PANE_LIB_CONVERSION_LINALGTOKERNEL_BUFFERIZER_H
