// PTX's instructions that move data, steer a thread, or make threads meet.

#include "Simulator/Code/Module.h"
#include "Simulator/Ptx/Instruction.h"
#include "llvm/IR/Module.h"

using namespace pane::sim;
using namespace pane::sim::ptx;

/// Either side may be a list, whose members are the parts of the other.
static void move(Instruction &i) {
  unsigned bits = i.takeFormat().bits;
  const Operand &to = i[0], &from = i[1];
  auto getPartBits = [&](const Operand &list) {
    size_t count = list.members.size();
    i.require((count == 2 || count == 4) && bits >= 16);
    return bits / count;
  };
  if (from.kind == Operand::List) {
    unsigned partBits = getPartBits(from);
    llvm::SmallVector<Value *, 4> parts;
    for (const Operand &part : from.members)
      parts.push_back(i.read(part, partBits));
    return i.write(i.joinLanes(parts));
  }
  Value *whole = i.read(from, bits);
  if (to.kind != Operand::List)
    return i.write(whole);
  for (auto [lane, part] : llvm::enumerate(to.members))
    i.write(part, i.getLane(whole, lane, getPartBits(to)));
}

static void select(Instruction &i) {
  unsigned bits = i.takeFormat().bits;
  Value *condition = i.read(3, 1), *first = i.read(1, bits);
  i.write(i.b.CreateSelect(condition, first, i.read(2, bits)));
}

static unsigned takeSpace(Instruction &i) {
  StringRef space = i.takeOneOf({"global", "shared", "const", "local"});
  return space == "global"   ? GlobalSpace
         : space == "shared" ? SharedSpace
         : space == "const"  ? ConstantSpace
         : space == "local"  ? LocalSpace
                             : GenericSpace;
}

/// The simulator's spaces do not overlap, so an address is its generic address.
static void convertAddress(Instruction &i) {
  i.take("to");
  i.require(takeSpace(i) != GenericSpace && i.take("u64"));
  i.write(i.read(1, 64));
}

static Value *getPointer(Instruction &i, const Operand &address) {
  i.require(address.kind == Operand::Address);
  Value *base = address.name.empty()
                    ? i.b.getInt64(0)
                    : i.read({Operand::Name, address.name}, 64);
  if (address.number != 0)
    base = i.b.CreateAdd(base, i.b.getInt64(address.number));
  return i.b.CreateIntToPtr(base, i.b.getPtrTy(takeSpace(i)));
}

/// A parameter is held like a register.
static Operand asRegister(Instruction &i, const Operand &address) {
  i.require(address.kind == Operand::Address && address.number == 0);
  return {Operand::Name, address.name};
}

/// The registers of a scalar or vector access.
static llvm::ArrayRef<Operand> takeElements(Instruction &i,
                                            const Operand &operand) {
  StringRef vector = i.takeOneOf({"v2", "v4", "v8"});
  if (vector.empty())
    return operand;
  i.require(operand.members.size() == size_t(vector[1] - '0'));
  return operand.members;
}

static llvm::Type *getAccessType(Builder &b, unsigned bits, size_t count) {
  llvm::Type *element = b.getIntNTy(bits);
  return count == 1 ? element : llvm::FixedVectorType::get(element, count);
}

// An access must be aligned to its whole size.

static void load(Instruction &i) {
  Builder &b = i.b;
  const Format &format = i.takeFormat();
  i.require(format.bits >= 8);
  if (i.take("param"))
    return i.write(i[0], i.read(asRegister(i, i[1]), format.bits),
                   format.isSigned());
  llvm::ArrayRef<Operand> targets = takeElements(i, i[0]);
  llvm::LoadInst *loaded = b.CreateAlignedLoad(
      getAccessType(b, format.bits, targets.size()), getPointer(i, i[1]),
      llvm::Align(format.bits / 8 * targets.size()));
  if (i.take("nc"))
    loaded->setMetadata(llvm::LLVMContext::MD_invariant_load,
                        llvm::MDNode::get(b.getContext(), {}));
  for (auto [lane, target] : llvm::enumerate(targets))
    i.write(target,
            targets.size() == 1 ? loaded : b.CreateExtractElement(loaded, lane),
            format.isSigned());
}

static void store(Instruction &i) {
  Builder &b = i.b;
  unsigned bits = i.takeFormat().bits;
  i.require(bits >= 8);
  if (i.take("param"))
    return i.write(asRegister(i, i[0]), i.read(1, bits));
  llvm::ArrayRef<Operand> sources = takeElements(i, i[1]);
  Value *value = llvm::PoisonValue::get(getAccessType(b, bits, sources.size()));
  for (auto [lane, source] : llvm::enumerate(sources))
    value = sources.size() == 1
                ? i.read(source, bits)
                : b.CreateInsertElement(value, i.read(source, bits), lane);
  b.CreateAlignedStore(value, getPointer(i, i[0]),
                       llvm::Align(bits / 8 * sources.size()));
}

static void branch(Instruction &i) {
  i.take("uni");
  i.require(i[0].kind == Operand::Name);
  i.b.CreateBr(i.scope.getLabel(i[0].name));
  i.scope.beginBlock();
}

static void leave(Instruction &i) {
  if (i.opcode == "trap")
    callSimulator(i.b, thread::trap);
  i.b.CreateRetVoid();
  i.scope.beginBlock();
}

/// Only libdevice's functions of floats, which a module lacks if it was
/// compiled without that library. All others have been inlined.
static void call(Instruction &i) {
  Builder &b = i.b;
  i.take("uni");
  i.require(i[0].members.size() == 1 && i[1].name.starts_with("__nv_"));
  Scope::Symbol *result = i.scope.find(i[0].members[0].name);
  i.require(result && (result->bits == 32 || result->bits == 64));
  llvm::Type *real = result->bits == 32 ? b.getFloatTy() : b.getDoubleTy();
  llvm::SmallVector<Value *, 2> arguments;
  for (const Operand &argument : i[2].members)
    arguments.push_back(b.CreateBitCast(i.read(argument, result->bits), real));
  llvm::SmallVector<llvm::Type *, 2> types(arguments.size(), real);
  llvm::FunctionCallee callee =
      b.GetInsertBlock()->getModule()->getOrInsertFunction(
          i[1].name, llvm::FunctionType::get(real, types, false));
  i.write(i[0].members[0], b.CreateBitCast(b.CreateCall(callee, arguments),
                                           b.getIntNTy(result->bits)));
}

static void meetAtBarrier(Instruction &i) {
  i.take("aligned");
  i.require(i.take("sync") && i[0].kind == Operand::Integer);
  callSimulator(i.b, thread::barrier, i.scope.sites++);
}

static void shuffle(Instruction &i) {
  Builder &b = i.b;
  StringRef name = i.takeOneOf({"idx", "up", "down", "bfly"});
  i.require(i.take("sync") && i.take("b32") && !name.empty());
  Shuffle mode = name == "idx"    ? Shuffle::Index
                 : name == "up"   ? Shuffle::Up
                 : name == "down" ? Shuffle::Down
                                  : Shuffle::Butterfly;
  Value *result = callSimulator(b, thread::shuffle, i.scope.sites++, mode,
                                i.read(1, 32), i.read(2, 32), i.read(3, 32),
                                b.CreateZExt(i.read(4, 32), b.getInt64Ty()));
  if (i[0].members.size() != 2)
    return i.write(i.getLane(result, 0, 32));
  i.write(i[0].members[0], i.getLane(result, 0, 32));
  i.write(i[0].members[1], i.getLane(result, 32, 1));
}

void ptx::defineMovesAndControl(Definitions &opcodes) {
  opcodes["mov"] = move;
  opcodes["selp"] = select;
  opcodes["cvt"] = convert;
  opcodes["cvta"] = convertAddress;
  opcodes["ld"] = load;
  opcodes["st"] = store;
  opcodes["bra"] = branch;
  opcodes["ret"] = opcodes["exit"] = opcodes["trap"] = leave;
  opcodes["call"] = call;
  opcodes["bar"] = opcodes["barrier"] = meetAtBarrier;
  opcodes["shfl"] = shuffle;
}
