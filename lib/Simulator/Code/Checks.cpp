// Makes a kernel's loads and stores go through the simulator.

#include "Simulator/Code/Checks.h"
#include "Simulator/Code/Calls.h"
#include "Simulator/Code/Module.h"
#include "Simulator/Device/Error.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/LowerMemIntrinsics.h"

using namespace llvm;
using namespace pane;
using namespace pane::sim;

template <typename Kind>
static SmallVector<Kind *> findAll(Function &function) {
  SmallVector<Kind *> found;
  for (Instruction &instruction : instructions(function))
    if (auto *match = dyn_cast<Kind>(&instruction))
      found.push_back(match);
  return found;
}

/// The optimiser joins loads and stores into these, and back ends part them.
static void expandBlockMoves(Function &function) {
  TargetTransformInfo costs(function.getDataLayout());
  for (MemIntrinsic *move : findAll<MemIntrinsic>(function)) {
    if (auto *fill = dyn_cast<MemSetInst>(move))
      expandMemSetAsLoop(fill);
    else if (auto *copy = dyn_cast<MemCpyInst>(move))
      expandMemCpyAsLoop(copy, costs);
    else if (!expandMemMoveAsLoop(cast<MemMoveInst>(move), costs))
      continue;
    move->eraseFromParent();
  }
}

static void describeParameters(Function &function, Kernel &kernel) {
  SetVector<Value *> sources;
  for (StoreInst *store : findAll<StoreInst>(function))
    sources.insert(store->getPointerOperand());
  for (size_t next = 0; next < sources.size(); ++next)
    if (auto *step = dyn_cast<Instruction>(sources[next]);
        step && !isa<LoadInst, CmpInst>(step))
      sources.insert_range(step->operand_values());
  for (Argument &argument : function.args()) {
    int64_t bytes =
        function.getDataLayout().getTypeStoreSize(argument.getType());
    if (bytes > 8)
      throw sim::Error{Code::InvalidCode, "a parameter of " + kernel.name +
                                              " is wider than 8 bytes"};
    kernel.parameters.push_back({bytes, sources.contains(&argument)});
  }
}

static void placeSharedArrays(Function &function, Kernel &kernel) {
  DenseMap<GlobalVariable *, Value *> addresses;
  Builder b(function.getContext());
  for (Instruction &instruction : instructions(function)) {
    for (Use &use : instruction.operands()) {
      auto *array = dyn_cast<GlobalVariable>(use.get());
      if (!array || array->getAddressSpace() != SharedSpace)
        continue;
      Value *&address = addresses[array];
      if (!address) {
        address = b.CreateIntToPtr(
            b.getInt64(getSharedAddress(kernel.sharedArrays.size())),
            array->getType());
        kernel.sharedArrays.push_back(
            function.getDataLayout().getTypeAllocSize(array->getValueType()));
      }
      use.set(address);
    }
  }
}

static Space getSpace(unsigned addressSpace) {
  return addressSpace == GenericSpace  ? Space::Generic
         : addressSpace == SharedSpace ? Space::Shared
         : addressSpace == LocalSpace  ? Space::Local
                                       : Space::Global;
}

static void check(Instruction &move, std::deque<Access> &accesses) {
  bool isStore = isa<StoreInst>(move);
  Use &pointer = move.getOperandUse(isStore);
  const Access &access = accesses.emplace_back(Access{
      .number = int32_t(accesses.size()),
      .space = getSpace(getLoadStoreAddressSpace(&move)),
      .bytes = int32_t(
          move.getDataLayout().getTypeStoreSize(getLoadStoreType(&move))),
      .alignment = int32_t(getLoadStoreAlignment(&move).value()),
      .isStore = isStore,
      .isNonCoherent = move.hasMetadata(LLVMContext::MD_invariant_load)});
  Builder b(&move);
  pointer.set(callSimulator(b, thread::access, &access,
                            b.CreatePtrToInt(pointer.get(), b.getInt64Ty())));
  // Neither holds for the host's copy of the memory.
  setLoadStoreAlignment(&move, Align(1));
  move.dropUnknownNonDebugMetadata();
}

void sim::addChecks(Function &function, Kernel &kernel,
                    std::deque<Access> &accesses) {
  expandBlockMoves(function);
  describeParameters(function, kernel);
  placeSharedArrays(function, kernel);
  for (Instruction *instruction : findAll<Instruction>(function)) {
    if (isa<LoadInst, StoreInst>(instruction))
      check(*instruction, accesses);
    else if (isa<AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(instruction))
      throw sim::Error{Code::InvalidCode, std::string("the simulator has no ") +
                                              instruction->getOpcodeName()};
  }
}
