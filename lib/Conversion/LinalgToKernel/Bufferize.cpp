// Turns maps into kernels and tensors into flat buffers.
//
// Each function is rebuilt beside the old one, whose tensors stay intact for
// the liveness questions that decide what runs in place.

#include "Analysis/Aliasing.h"
#include "Buffers.h"
#include "Conversion/LinalgToKernel/Passes.h"
#include "Dialect/Kernel/IR/Builders.h"
#include "Dialect/Pane/Transforms/Maps.h"
#include "Dialect/Pane/Utils/Extents.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Form.h"
#include "Shapes.h"
#include "Updates.h"
#include "Utils/FreshNames.h"
#include "Utils/Simplify.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::pane {
#define GEN_PASS_DEF_BUFFERIZE
#include "Conversion/LinalgToKernel/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

static Values getTensors(ValueRange values) {
  return llvm::filter_to_vector(values, isTensor);
}

static Values getScalars(ValueRange values) {
  return llvm::filter_to_vector(values, std::not_fn(isTensor));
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

class Bufferizer {
public:
  Bufferizer(func::FuncOp old, FreshNames &constantNames)
      : b(old.getLoc(), old), old(old), constantNames(constantNames),
        extents(old) {}

  void run(FreshNames &shapeNames) {
    func::FuncOp shapes;
    if (llvm::any_of(old.getArgumentTypes(), hasUnknownSize) ||
        llvm::any_of(old.getResultTypes(), hasUnknownSize)) {
      shapes = extents.outlineShapes(shapeNames.getNext());
      simplify(shapes);
    }
    measureTensors();
    func::FuncOp function = buildSignature();
    if (shapes)
      function->setAttr(kernel::attrs::shapes, FlatSymbolRefAttr::get(shapes));
    b.setInsertionPointToStart(function.addEntryBlock());
    mapping.map(old.getArguments(), function.getArguments());
    ValueRange added =
        function.getArguments().drop_front(old.getNumArguments());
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

private:
  /// Builds every size in the old function first, so that it is converted
  /// before it is needed.
  void measureTensors() {
    Values tensors;
    auto add = [&](ValueRange values) {
      llvm::copy_if(values, std::back_inserter(tensors), [](Value value) {
        return hasUnknownSize(value.getType());
      });
    };
    old.walk([&](Block *block) { add(block->getArguments()); });
    old.walk([&](Operation *op) { add(op->getResults()); });
    for (Value tensor : tensors) {
      Sizes sizes = getSizes(tensor);
      sizes.push_back(getNumElements(tensor));
      measures[tensor] = sizes;
    }
  }

  /// The sizes of an old tensor in the new function, and then their product.
  Sizes measure(Value tensor) {
    auto found = measures.find(tensor);
    if (found == measures.end()) {
      Sizes sizes = getShape(tensor);
      sizes.push_back(countElements(b, sizes));
      return sizes;
    }
    return {found->second.getShape(), lookup(found->second.getValues())};
  }

  Sizes lookupSizes(Value tensor) {
    Sizes sizes = measure(tensor);
    sizes.pop_back();
    return sizes;
  }

  func::FuncOp buildSignature() {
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
        hasUnknownSize);
    arguments.append(extents.size() + unknownBuffers, b.getIndexType());
    auto function = func::FuncOp::create(b, old.getName(),
                                         b.getFunctionType(arguments, results));
    function.setVisibility(old.getVisibility());
    function->setDiscardableAttrs(old->getDiscardableAttrDictionary());
    if (arguments != old.getArgumentTypes())
      function->setAttr(kernel::attrs::signature, old.getFunctionTypeAttr());
    return function;
  }

  Value lookup(Value value) { return mapping.lookup(value); }
  Values lookup(ValueRange values) {
    return llvm::map_to_vector(values, [&](Value v) { return lookup(v); });
  }

  Value allocate(Value tensor) {
    return kernel::buildAlloc(b, measure(tensor).back(),
                              getBufferType(tensor.getType()).getElementType());
  }

  Value copyDonated(Value argument) {
    Value copy = allocateLike(b, argument);
    memref::CopyOp::create(b, argument, copy);
    donated.push_back(argument);
    return copy;
  }

  /// A donated argument may share a buffer with the result that starts as its
  /// copy. Other copies of it are ordinary ones.
  void settleDonations(func::FuncOp function) {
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

  /// A buffer with the contents of `use` that its owner may overwrite.
  Value acquire(OpOperand &use) {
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

  Values acquireTensors(MutableArrayRef<OpOperand> uses) {
    Values buffers;
    for (OpOperand &use : uses)
      if (isTensor(use.get()))
        buffers.push_back(acquire(use));
    return buffers;
  }

  void bind(ValueRange olds, ValueRange buffers, ValueRange scalars) {
    mapping.map(getTensors(olds), buffers);
    mapping.map(getScalars(olds), scalars);
  }

  /// Converts all but the terminator, and gives the terminator's old operands.
  ValueRange convert(Block &block) {
    for (Operation &op : block.without_terminator()) {
      b.setLoc(op.getLoc());
      TypeSwitch<Operation *>(&op)
          .Case<linalg::GenericOp, tensor::InsertSliceOp, tensor::InsertOp,
                tensor::FromElementsOp, arith::ConstantOp, scf::IfOp,
                scf::ForOp, scf::WhileOp>([&](auto op) { convert(op); })
          .Default([&](Operation *op) { convertOther(op); });
    }
    return block.back().getOperands();
  }

  /// Ends a region: tensors go to their places, and scalars are yielded.
  void yield(ValueRange olds, ValueRange places) {
    moveInto(b, lookup(getTensors(olds)), places);
    scf::YieldOp::create(b, lookup(getScalars(olds)));
  }

  /// Turns the reads of old tensors in the new op `root` into loads.
  void convertReads(Operation *root) {
    OpBuilder::InsertionGuard guard(b);
    root->walk([&](tensor::ExtractOp read) {
      b.setInsertionPoint(read);
      Value tensor = read.getTensor();
      read.replaceAllUsesWith(load(tensor, read.getIndices()));
      read.erase();
    });
  }

  Value load(Value tensor, ValueRange indices) {
    return memref::LoadOp::create(
        b, lookup(tensor), Value(linearize(b, indices, lookupSizes(tensor))));
  }

  /// Points the new op `root` at the new function's scalars and buffers.
  void adopt(Operation *root) {
    root->walk([&](Operation *op) {
      for (OpOperand &operand : op->getOpOperands())
        if (!isTensor(operand.get()))
          operand.set(mapping.lookupOrDefault(operand.get()));
    });
    convertReads(root);
  }

  /// A kernel that stores the elements of `map` at `offsets` in `targets`.
  void buildKernel(linalg::GenericOp map, ValueRange targets,
                   const Sizes &targetShape, ValueRange offsets,
                   bool isRepeatable) {
    Sizes shape = lookupSizes(map.getResult(0));
    if (llvm::is_contained(shape, 0))
      return;
    kernel::LaunchOp launch = kernel::buildLaunch(b, shape, [&](ValueRange at) {
      Values elements = inlineElement(b, map, at), to = at;
      for (auto [index, offset] : llvm::zip(to, offsets))
        index = Index(b, index) + offset;
      Value position = linearize(b, to, targetShape);
      for (auto [element, target] : llvm::zip_equal(elements, targets))
        if (target)
          memref::StoreOp::create(b, element, target, position);
    });
    launch.setRepeatable(isRepeatable);
    adopt(launch);
  }

  void convert(linalg::GenericOp map) {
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

  void convert(tensor::InsertSliceOp update) {
    Value target = acquire(update.getDestMutable()),
          source = update.getSource();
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
      Values to;
      for (auto [index, offset] : llvm::zip_equal(at, offsets))
        to.push_back(Index(b, index) + offset);
      store(load(source, at), update, to);
    }).setRepeatable(true);
  }

  void store(Value element, Value tensor, ValueRange indices) {
    memref::StoreOp::create(b, element, lookup(tensor),
                            Value(linearize(b, indices, lookupSizes(tensor))));
  }

  void convert(tensor::InsertOp insert) {
    mapping.map(insert.getResult(), acquire(insert.getDestMutable()));
    store(lookup(insert.getScalar()), insert, lookup(insert.getIndices()));
  }

  void convert(tensor::FromElementsOp list) {
    Value buffer = allocate(list);
    mapping.map(list.getResult(), buffer);
    for (auto [position, element] : llvm::enumerate(list.getElements()))
      memref::StoreOp::create(b, lookup(element), buffer,
                              Value(Index(b, position)));
  }

  void convert(arith::ConstantOp constant) {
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
    memref::GlobalOp::create(inModule, b.getLoc(), name,
                             b.getStringAttr("private"), type, value,
                             /*constant=*/true, b.getI64IntegerAttr(64));
    mapping.map(constant.getResult(),
                memref::GetGlobalOp::create(b, type, name).getResult());
  }

  void convert(scf::IfOp branch) {
    // A donated argument is copied first, so that branches can update it.
    for (BlockArgument argument : old.getArguments())
      if (isTensor(argument) && isa<BlockArgument>(lookup(argument)) &&
          branch->getParentOp() == old)
        adoptIfUpdatedIn(argument, branch);

    Values oldScalars = getScalars(branch.getResults());
    auto result = scf::IfOp::create(b, ValueRange(oldScalars).getTypes(),
                                    lookup(branch.getCondition()),
                                    /*addThenBlock=*/false,
                                    /*addElseBlock=*/false);
    OpBuilder::InsertionGuard guard(b);
    size_t earlier = overwritten.size();
    Values yielded[2];
    for (auto [from, to, values] :
         llvm::zip(branch->getRegions(), result->getRegions(), yielded))
      if (!from.empty()) {
        b.createBlock(&to);
        values = convert(from.front());
      }

    // A buffer that a branch has updated is dead, so it can hold the result.
    Values places;
    b.setInsertionPoint(result);
    for (auto candidates :
         llvm::zip_equal(getTensors(yielded[0]), getTensors(yielded[1]))) {
      Value place;
      for (Value buffer :
           lookup({std::get<0>(candidates), std::get<1>(candidates)}))
        if (llvm::is_contained(llvm::drop_begin(overwritten, earlier),
                               buffer) &&
            !result->isAncestor(buffer.getDefiningOp()) &&
            !llvm::is_contained(places, buffer))
          place = buffer;
      places.push_back(place ? place : allocate(std::get<0>(candidates)));
    }
    for (auto [region, values] : llvm::zip(result->getRegions(), yielded))
      if (!region.empty()) {
        b.setInsertionPointToEnd(&region.front());
        yield(values, places);
      }
    bind(branch.getResults(), places, result.getResults());
  }

  void adoptIfUpdatedIn(BlockArgument argument, scf::IfOp branch) {
    if (llvm::none_of(getUsesThroughViews(argument), [&](OpOperand *use) {
          return isa<tensor::InsertSliceOp, scf::ForOp, scf::WhileOp>(
                     use->getOwner()) &&
                 branch->isAncestor(use->getOwner()) && canOverwrite(*use);
        }))
      return;
    Value buffer = lookup(argument), copy = copyDonated(buffer);
    for (auto [tensor, mapped] : llvm::to_vector(mapping.getValueMap()))
      if (mapped == buffer)
        mapping.map(tensor, copy);
  }

  void convert(scf::ForOp loop) {
    Values places = acquireTensors(loop.getInitArgsMutable());
    auto result = scf::ForOp::create(
        b, lookup(loop.getLowerBound()), lookup(loop.getUpperBound()),
        lookup(loop.getStep()), lookup(getScalars(loop.getInitArgs())),
        [&](OpBuilder &, Location, Value index, ValueRange carried) {
          mapping.map(loop.getInductionVar(), index);
          bind(loop.getRegionIterArgs(), places, carried);
          yield(convert(*loop.getBody()), places);
        },
        loop.getUnsignedCmp());
    result->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
    bind(loop.getResults(), places, result.getResults());
  }

  void convert(scf::WhileOp loop) {
    Values places = acquireTensors(loop.getInitsMutable()), passedPlaces;
    Values oldScalars = getScalars(loop.getResults());
    Operation *beforeLoop = arith::ConstantIndexOp::create(b, 0);
    auto before = [&](OpBuilder &, Location, ValueRange carried) {
      bind(loop.getBeforeArguments(), places, carried);
      ValueRange operands = convert(*loop.getBeforeBody());
      Values passed = lookup(getTensors(operands));
      Values results = getTensors(loop.getResults());
      for (auto [buffer, result] : llvm::zip_equal(passed, results)) {
        OpBuilder::InsertionGuard guard(b);
        b.setInsertionPoint(beforeLoop);
        bool staysInPlace = llvm::is_contained(places, buffer) &&
                            !llvm::is_contained(passedPlaces, buffer);
        passedPlaces.push_back(staysInPlace ? buffer : allocate(result));
      }
      moveInto(b, passed, passedPlaces);
      scf::ConditionOp::create(b, lookup(operands.front()),
                               lookup(getScalars(operands.drop_front())));
    };
    auto after = [&](OpBuilder &, Location, ValueRange carried) {
      bind(loop.getAfterArguments(), passedPlaces, carried);
      yield(convert(*loop.getAfterBody()), places);
    };
    auto result = scf::WhileOp::create(b, ValueRange(oldScalars).getTypes(),
                                       lookup(getScalars(loop.getInits())),
                                       before, after);
    bind(loop.getResults(), passedPlaces, result.getResults());
  }

  void convertOther(Operation *op) {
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

  ImplicitLocOpBuilder b;
  func::FuncOp old;
  FreshNames &constantNames;
  ArgumentExtents extents;
  ValueRange extentArguments;
  /// What `measure` gives for each tensor with a `?`, in the old function.
  DenseMap<Value, Sizes> measures;
  /// Old scalars to new scalars, and old tensors to buffers.
  IRMapping mapping;
  Values overwritten, donated;
};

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
