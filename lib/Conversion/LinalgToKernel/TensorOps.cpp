// Turns maps and updates into kernels, and reads and writes of single elements
// into loads and stores.

#include "Bufferizer.h"
#include "Buffers.h"
#include "Dialect/Kernel/IR/Builders.h"
#include "Dialect/Pane/Utils/Starts.h"
#include "Updates.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::pane;

/// In bytes, which is enough for any vector.
static constexpr int64_t constantAlignment = 64;

Value Bufferizer::load(Value tensor, ValueRange indices) {
  return memref::LoadOp::create(
      b, lookup(tensor), Value(linearize(b, indices, lookupSizes(tensor))));
}

void Bufferizer::store(Value element, Value tensor, ValueRange indices) {
  memref::StoreOp::create(b, element, lookup(tensor),
                          Value(linearize(b, indices, lookupSizes(tensor))));
}

void Bufferizer::convertReads(Operation *root) {
  OpBuilder::InsertionGuard guard(b);
  root->walk([&](tensor::ExtractOp read) {
    b.setInsertionPoint(read);
    Value tensor = read.getTensor();
    read.replaceAllUsesWith(load(tensor, read.getIndices()));
    read.erase();
  });
}

void Bufferizer::adopt(Operation *root) {
  root->walk([&](Operation *op) {
    for (OpOperand &operand : op->getOpOperands())
      if (!isTensor(operand.get()))
        operand.set(mapping.lookupOrDefault(operand.get()));
  });
  convertReads(root);
}

void Bufferizer::buildKernel(linalg::GenericOp map, ValueRange targets,
                             const Sizes &targetShape, ValueRange offsets,
                             bool isRepeatable) {
  Sizes shape = lookupSizes(map.getResult(0));
  if (llvm::is_contained(shape, 0))
    return;
  kernel::LaunchOp launch = kernel::buildLaunch(b, shape, [&](ValueRange at) {
    Values elements = inlineElement(b, map, at);
    Values to = offsets.empty() ? Values(at) : addOffsets(b, at, offsets);
    Value position = linearize(b, to, targetShape);
    for (auto [element, target] : llvm::zip_equal(elements, targets))
      if (target)
        memref::StoreOp::create(b, element, target, position);
  });
  launch.setRepeatable(isRepeatable);
  adopt(launch);
}

void Bufferizer::convert(linalg::GenericOp map) {
  if (feedsUpdate(map))
    return;
  Values buffers;
  for (Value result : map.getResults())
    buffers.push_back(result.use_empty() ? nullptr : allocate(result));
  buildKernel(map, buffers, lookupSizes(map.getResult(0)), {},
              /*isRepeatable=*/true);
  for (auto [result, buffer] : llvm::zip_equal(map.getResults(), buffers))
    mapping.map(result, buffer);
}

void Bufferizer::convert(tensor::InsertSliceOp update) {
  Value target = acquire(update.getDestMutable());
  Value source = update.getSource();
  Values offsets;
  for (OpFoldResult offset : update.getMixedOffsets())
    offsets.push_back(isa<Value>(offset)
                          ? lookup(cast<Value>(offset))
                          : Index(b, *getConstantIntValue(offset)));
  mapping.map(update.getResult(), target);
  if (auto map = source.getDefiningOp<linalg::GenericOp>();
      map && !mapping.contains(source))
    return buildKernel(map, target, lookupSizes(update), offsets,
                       getReadsOfDest(map, update).empty());
  if (llvm::is_contained(lookupSizes(source), 0))
    return;
  kernel::buildLaunch(b, lookupSizes(source), [&](ValueRange at) {
    Values to = addOffsets(b, at, offsets);
    store(load(source, at), update, to);
  }).setRepeatable(true);
}

void Bufferizer::convert(tensor::InsertOp insert) {
  mapping.map(insert.getResult(), acquire(insert.getDestMutable()));
  store(lookup(insert.getScalar()), insert, lookup(insert.getIndices()));
}

void Bufferizer::convert(tensor::FromElementsOp list) {
  Value buffer = allocate(list);
  mapping.map(list.getResult(), buffer);
  for (auto [position, element] : llvm::enumerate(list.getElements()))
    memref::StoreOp::create(b, lookup(element), buffer,
                            Value(Index(b, position)));
}

void Bufferizer::convert(arith::ConstantOp constant) {
  if (!isTensor(constant))
    return convertOther(constant);
  MemRefType type = getBufferType(constant.getType());
  auto flat = RankedTensorType::get(type.getShape(), type.getElementType());
  Attribute value = constant.getValue();
  if (auto dense = dyn_cast<DenseElementsAttr>(value))
    value = dense.reshape(flat);
  if (constant->use_empty() || type.getNumElements() == 0)
    return mapping.map(constant.getResult(), allocate(constant));
  OpBuilder inModule(old);
  std::string name = constantNames.getNext();
  memref::GlobalOp::create(
      inModule, b.getLoc(), name, b.getStringAttr("private"), type, value,
      /*constant=*/true, b.getI64IntegerAttr(constantAlignment));
  mapping.map(constant.getResult(),
              memref::GetGlobalOp::create(b, type, name).getResult());
}

void Bufferizer::convertOther(Operation *op) {
  if (isView(op) || isa<bufferization::ToTensorOp>(op))
    return mapping.map(op->getResult(0), lookup(op->getOperand(0)));
  if (auto dim = dyn_cast<tensor::DimOp>(op))
    return mapping.map(dim.getResult(),
                       extentArguments[extents.findCanonical(dim)]);
  if (isa<tensor::EmptyOp>(op))
    return mapping.map(op->getResult(0), allocate(op->getResult(0)));
  if (auto read = dyn_cast<tensor::ExtractOp>(op))
    return mapping.map(read.getResult(),
                       load(read.getTensor(), lookup(read.getIndices())));
  Operation *copy = b.clone(*op);
  adopt(copy);
  mapping.map(op->getResults(), copy->getResults());
}
