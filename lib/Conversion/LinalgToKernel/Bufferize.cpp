// Turns a function on tensors into one on flat buffers.

#include "Bufferizer.h"
#include "Buffers.h"
#include "Conversion/LinalgToKernel/Passes.h"
#include "Dialect/Kernel/IR/Builders.h"
#include "Dialect/Pane/Transforms/Maps.h"
#include "Dialect/Pane/Utils/Extents.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Form.h"
#include "HostStores.h"
#include "Utils/Simplify.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::pane {
#define GEN_PASS_DEF_BUFFERIZE
#include "Conversion/LinalgToKernel/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

void Bufferizer::run(FreshNames &shapeNames) {
  func::FuncOp shapes;
  if (llvm::any_of(old.getArgumentTypes(), isDynamicTensor) ||
      llvm::any_of(old.getResultTypes(), isDynamicTensor)) {
    shapes = extents.outlineShapes(shapeNames.getNext());
    simplify(shapes);
  }
  measureTensors();
  func::FuncOp function = buildSignature();
  if (shapes)
    function->setAttr(kernel::attrs::shapes, FlatSymbolRefAttr::get(shapes));
  b.setInsertionPointToStart(function.addEntryBlock());
  mapping.map(old.getArguments(), function.getArguments());
  ValueRange added = function.getArguments().drop_front(old.getNumArguments());
  size_t count =
      llvm::count_if(old.getResultTypes(), llvm::IsaPred<TensorType>);
  ValueRange outputs = added.take_front(count);
  extentArguments = added.drop_front(count);
  ValueRange results = convert(old.front());

  Values sources;
  for (Value result : getTensors(results)) {
    Value buffer = lookup(result);
    bool isDonated = isa<BlockArgument>(buffer) && isWritable(result) &&
                     !llvm::is_contained(donated, buffer);
    sources.push_back(isDonated ? copyDonated(buffer) : buffer);
  }
  moveInto(b, sources, outputs);
  func::ReturnOp::create(b, lookup(getScalars(results)));
  settleDonations(function);
  simplify(function);
  wrapHostStores(function);
}

void Bufferizer::measureTensors() {
  Values tensors;
  auto add = [&](ValueRange values) {
    llvm::copy_if(values, std::back_inserter(tensors),
                  [](Value value) { return isDynamicTensor(value.getType()); });
  };
  old.walk([&](Block *block) { add(block->getArguments()); });
  old.walk([&](Operation *op) { add(op->getResults()); });
  for (Value tensor : tensors)
    measures.insert({tensor, {getSizes(tensor), getNumElements(tensor)}});
}

func::FuncOp Bufferizer::buildSignature() {
  SmallVector<Type> arguments, results;
  for (Type type : old.getArgumentTypes())
    arguments.push_back(isa<TensorType>(type) ? getBufferType(type) : type);
  for (Type type : old.getResultTypes())
    if (isa<TensorType>(type))
      arguments.push_back(getBufferType(type));
    else
      results.push_back(type);
  size_t unknownBuffers = llvm::count_if(
      llvm::concat<const Type>(old.getArgumentTypes(), old.getResultTypes()),
      isDynamicTensor);
  arguments.append(extents.size() + unknownBuffers, b.getIndexType());
  auto function = func::FuncOp::create(b, old.getName(),
                                       b.getFunctionType(arguments, results));
  function.setVisibility(old.getVisibility());
  function->setDiscardableAttrs(old->getDiscardableAttrDictionary());
  if (arguments != old.getArgumentTypes())
    function->setAttr(kernel::attrs::signature, old.getFunctionTypeAttr());
  return function;
}

void Bufferizer::settleDonations(func::FuncOp function) {
  function.walk([&](memref::CopyOp copy) {
    auto target = dyn_cast<BlockArgument>(copy.getTarget());
    if (target && copy->getParentOp() == function &&
        target.getType() == copy.getSource().getType() &&
        getLifetime(target, &function.front()).first == copy) {
      function.setArgAttr(
          target.getArgNumber(), kernel::attrs::mayAlias,
          b.getI64IntegerAttr(
              cast<BlockArgument>(copy.getSource()).getArgNumber()));
      return;
    }
    b.setInsertionPoint(copy);
    kernel::buildCopy(b, copy.getSource(), copy.getTarget());
    copy.erase();
  });
}

Values Bufferizer::lookup(ValueRange values) {
  return llvm::map_to_vector(values, [&](Value v) { return lookup(v); });
}

Sizes Bufferizer::lookupSizes(Value tensor) {
  if (!isDynamicTensor(tensor.getType()))
    return getShape(tensor);
  const Sizes &sizes = measures.at(tensor).sizes;
  return {sizes.getShape(), lookup(sizes.getValues())};
}

Value Bufferizer::allocate(Value tensor) {
  MemRefType type = getBufferType(tensor.getType());
  Size elements = type.hasStaticShape() ? type.getNumElements()
                                        : measures.at(tensor).elements;
  if (!elements.isStatic())
    elements = lookup(elements.getValue());
  return kernel::buildAlloc(b, elements, type.getElementType());
}

Value Bufferizer::copyDonated(Value argument) {
  Value copy = allocateLike(b, argument);
  memref::CopyOp::create(b, argument, copy);
  donated.push_back(argument);
  return copy;
}

Value Bufferizer::acquire(OpOperand &use) {
  Value buffer = lookup(use.get());
  if (!canOverwrite(use)) {
    Value copy = allocateLike(b, buffer);
    kernel::buildCopy(b, buffer, copy);
    return copy;
  }
  if (isa<BlockArgument>(buffer))
    return copyDonated(buffer);
  overwritten.push_back(buffer);
  return buffer;
}

ValueRange Bufferizer::convert(Block &block) {
  for (Operation &op : block.without_terminator()) {
    b.setLoc(op.getLoc());
    TypeSwitch<Operation *>(&op)
        .Case<linalg::GenericOp, tensor::InsertSliceOp, tensor::InsertOp,
              tensor::FromElementsOp, arith::ConstantOp, scf::IfOp, scf::ForOp,
              scf::WhileOp>([&](auto op) { convert(op); })
        .Default([&](Operation *op) { convertOther(op); });
  }
  return block.back().getOperands();
}

/// Gives each use of a splat constant a map of its own, which it may overwrite.
static void fillSplats(func::FuncOp function) {
  function.walk([](arith::ConstantOp constant) {
    auto splat = dyn_cast<SplatElementsAttr>(constant.getValue());
    if (!splat || !isTensor(constant) || splat.getNumElements() == 1)
      return;
    for (OpOperand &use : llvm::make_early_inc_range(constant->getUses())) {
      ImplicitLocOpBuilder b(constant.getLoc(), use.getOwner());
      if (!isa<tensor::ExtractOp>(use.getOwner()))
        use.set(buildMap(b, getShape(constant), [&](ValueRange at) {
          return buildExtracts(b, constant.getResult(), at);
        })[0]);
    }
  });
}

namespace {

struct BufferizePass : pane::impl::BufferizeBase<BufferizePass> {
  void runOnOperation() override {
    if (failed(lowerToMaps(getOperation())) ||
        failed(requireMaps(getOperation())))
      return signalPassFailure();
    FreshNames constantNames(getOperation(), "pane_constant");
    FreshNames shapeNames(getOperation(), "pane_shapes");
    for (auto old : llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      if (old.isExternal())
        continue;
      fillSplats(old);
      Bufferizer(old, constantNames).run(shapeNames);
      old.erase();
    }
  }
};

} // namespace
