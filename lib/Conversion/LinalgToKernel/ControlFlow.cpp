// Branches and loops keep their tensors in buffers, and pass on only scalars.

#include "Bufferizer.h"
#include "Buffers.h"

using namespace mlir;
using namespace mlir::pane;

Values Bufferizer::acquireTensors(MutableArrayRef<OpOperand> uses) {
  Values buffers;
  for (OpOperand &use : uses)
    if (isTensor(use.get()))
      buffers.push_back(acquire(use));
  return buffers;
}

void Bufferizer::bind(ValueRange olds, ValueRange buffers, ValueRange scalars) {
  mapping.map(getTensors(olds), buffers);
  mapping.map(getScalars(olds), scalars);
}

void Bufferizer::yield(ValueRange olds, ValueRange places) {
  moveInto(b, lookup(getTensors(olds)), places);
  scf::YieldOp::create(b, lookup(getScalars(olds)));
}

void Bufferizer::copyIfUpdatedIn(BlockArgument argument, scf::IfOp branch) {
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

void Bufferizer::convert(scf::IfOp branch) {
  // A donated argument is copied first, so that branches can update it.
  for (BlockArgument argument : old.getArguments())
    if (isTensor(argument) && isa<BlockArgument>(lookup(argument)) &&
        branch->getParentOp() == old)
      copyIfUpdatedIn(argument, branch);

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
  for (auto [fromThen, fromElse] :
       llvm::zip_equal(getTensors(yielded[0]), getTensors(yielded[1]))) {
    Value place;
    for (Value buffer : {lookup(fromThen), lookup(fromElse)})
      if (llvm::is_contained(llvm::drop_begin(overwritten, earlier), buffer) &&
          !result->isAncestor(buffer.getDefiningOp()) &&
          !llvm::is_contained(places, buffer))
        place = buffer;
    places.push_back(place ? place : allocate(fromThen));
  }
  for (auto [region, values] : llvm::zip(result->getRegions(), yielded))
    if (!region.empty()) {
      b.setInsertionPointToEnd(&region.front());
      yield(values, places);
    }
  bind(branch.getResults(), places, result.getResults());
}

void Bufferizer::convert(scf::ForOp loop) {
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

void Bufferizer::convert(scf::WhileOp loop) {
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
  auto result =
      scf::WhileOp::create(b, ValueRange(oldScalars).getTypes(),
                           lookup(getScalars(loop.getInits())), before, after);
  bind(loop.getResults(), passedPlaces, result.getResults());
}
