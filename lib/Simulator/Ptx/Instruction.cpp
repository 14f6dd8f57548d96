// One PTX instruction, while it is turned into LLVM IR.

#include "Simulator/Ptx/Instruction.h"
#include "Simulator/Device/Kernel.h"
#include "llvm/ADT/StringSwitch.h"

using namespace pane::sim;
using namespace pane::sim::ptx;

Scope::Symbol *Scope::find(StringRef name) {
  for (auto &level : llvm::reverse(levels))
    if (auto found = level.find(name); found != level.end())
      return &found->second;
  return nullptr;
}

llvm::AllocaInst *Scope::getSlot(Symbol &symbol) {
  if (!symbol.slot) {
    llvm::BasicBlock &entry = b.GetInsertBlock()->getParent()->front();
    symbol.slot =
        Builder(&entry, entry.begin()).CreateAlloca(b.getIntNTy(symbol.bits));
    slots.push_back(symbol.slot);
  }
  return symbol.slot;
}

llvm::BasicBlock *Scope::getLabel(StringRef name) {
  llvm::BasicBlock *&block = labels[name];
  if (!block)
    block = llvm::BasicBlock::Create(b.getContext(), "",
                                     b.GetInsertBlock()->getParent());
  return block;
}

void Scope::beginBlock() {
  b.SetInsertPoint(llvm::BasicBlock::Create(b.getContext(), "",
                                            b.GetInsertBlock()->getParent()));
}

Instruction::Instruction(Scanner &scanner, Scope &scope, StringRef mnemonic)
    : scope(scope), b(scope.b), scanner(scanner) {
  std::tie(opcode, mnemonic) = mnemonic.split('.');
  mnemonic.split(modifiers, '.', -1, /*KeepEmpty=*/false);
  while (!scanner.accept(";")) {
    if (!operands.empty())
      scanner.expect(",");
    operands.push_back(scanner.readOperand());
  }
}

void Instruction::emit() {
  static const auto &[floats, others] = *[] {
    auto *tables = new std::pair<Definitions, Definitions>;
    defineFloatInstructions(tables->first);
    defineIntegerInstructions(tables->second);
    defineMovesAndControl(tables->second);
    return tables;
  }();
  auto *define = isFloat() ? floats.lookup(opcode) : nullptr;
  if (!define)
    define = others.lookup(opcode);
  if (!define)
    refuse("the simulator does not model the instruction '" + opcode + "'");
  define(*this);
  if (!modifiers.empty())
    refuse("the simulator does not model ." + modifiers.front() + " here");
  if (operandsUsed != operands.size())
    refuse("there are too many operands");
}

bool Instruction::take(StringRef modifier) {
  auto *found = llvm::find(modifiers, modifier);
  if (found == modifiers.end())
    return false;
  modifiers.erase(found);
  return true;
}

StringRef Instruction::takeOneOf(std::initializer_list<StringRef> choices) {
  for (StringRef choice : choices)
    if (take(choice))
      return choice;
  return "";
}

const Format &Instruction::takeFormat() {
  for (StringRef modifier : modifiers)
    if (const Format *format = Format::find(modifier); format && take(modifier))
      return *format;
  refuse("a type is missing, or is not modelled");
}

bool Instruction::isFloat() const {
  const Format *last =
      modifiers.empty() ? nullptr : Format::find(modifiers.back());
  return last && last->isFloat();
}

const Operand &Instruction::operator[](size_t number) {
  if (number >= operands.size())
    refuse("there are too few operands");
  operandsUsed = std::max(operandsUsed, number + 1);
  return operands[number];
}

Scope::Symbol &Instruction::findSymbol(StringRef name) {
  Scope::Symbol *symbol = scope.find(name);
  if (!symbol)
    refuse("'" + name + "' is not declared, or is not modelled");
  return *symbol;
}

/// The number of a special register such as %tid.x, if `name` is one.
static std::optional<int> findSpecialRegister(StringRef name) {
  if (name == "%laneid")
    return int(Register::Lane);
  auto [group, axis] = name.split('.');
  if (axis != "x" && axis != "y" && axis != "z")
    return std::nullopt;
  int offset = axis.front() - 'x';
  return llvm::StringSwitch<std::optional<int>>(group)
      .Case("%tid", int(Register::ThreadX) + offset)
      .Case("%ctaid", int(Register::BlockX) + offset)
      .Case("%ntid", int(Register::BlockSizeX) + offset)
      .Case("%nctaid", int(Register::GridSizeX) + offset)
      .Default(std::nullopt);
}

Value *Instruction::read(const Operand &operand, unsigned bits) {
  llvm::IntegerType *type = b.getIntNTy(bits);
  if (operand.kind == Operand::Integer && bits == 1)
    return b.getInt1(operand.number != 0);
  if (operand.kind == Operand::Integer ||
      (operand.kind == Operand::Single && bits == 32) ||
      (operand.kind == Operand::Double && bits == 64))
    return b.CreateTrunc(b.getInt64(operand.number), type);
  require(operand.kind == Operand::Name);
  if (std::optional<int> special = findSpecialRegister(operand.name))
    return b.CreateZExtOrTrunc(callSimulator(b, thread::read, *special), type);
  Scope::Symbol &symbol = findSymbol(operand.name);
  if (symbol.address)
    return b.CreatePtrToInt(symbol.address, type);
  if (symbol.bits < bits || (symbol.bits == 1) != (bits == 1))
    refuse("'" + operand.name + "' does not have " + llvm::Twine(bits) +
           " bits");
  Value *value = b.CreateTrunc(
      b.CreateLoad(b.getIntNTy(symbol.bits), scope.getSlot(symbol)), type);
  return operand.isNegated ? b.CreateNot(value) : value;
}

void Instruction::write(const Operand &operand, Value *value, bool isSigned) {
  require(operand.kind == Operand::Name);
  if (operand.name == "_")
    return;
  Scope::Symbol &symbol = findSymbol(operand.name);
  unsigned bits = value->getType()->getIntegerBitWidth();
  if (symbol.bits < bits || (symbol.bits == 1) != (bits == 1))
    refuse("'" + operand.name + "' cannot hold " + llvm::Twine(bits) + " bits");
  b.CreateStore(b.CreateIntCast(value, b.getIntNTy(symbol.bits), isSigned),
                scope.getSlot(symbol));
}

Value *Instruction::getLane(Value *whole, unsigned lane, unsigned bits) {
  if (lane > 0)
    whole = b.CreateLShr(whole, lane * bits);
  return b.CreateTrunc(whole, b.getIntNTy(bits));
}

Value *Instruction::joinLanes(llvm::ArrayRef<Value *> lanes) {
  unsigned bits = lanes.front()->getType()->getIntegerBitWidth();
  llvm::Type *type = b.getIntNTy(bits * lanes.size());
  Value *whole = b.CreateZExt(lanes.front(), type);
  for (size_t lane = 1; lane < lanes.size(); ++lane)
    whole = b.CreateOr(
        whole, b.CreateShl(b.CreateZExt(lanes[lane], type), lane * bits));
  return whole;
}

void Instruction::mapLanes(
    const Format &format, size_t count,
    llvm::function_ref<Value *(llvm::ArrayRef<Value *>)> compute) {
  llvm::SmallVector<Value *, 3> wholes, results;
  for (size_t number = 1; number <= count; ++number)
    wholes.push_back(read(number, format.bits));
  for (unsigned lane = 0; lane < format.lanes; ++lane) {
    llvm::SmallVector<Value *, 3> parts;
    for (Value *whole : wholes)
      parts.push_back(getLane(whole, lane, format.getLaneBits()));
    results.push_back(compute(parts));
  }
  write(joinLanes(results));
}

void ptx::writePredicates(Instruction &setp, llvm::ArrayRef<Value *> outcomes) {
  Builder &b = setp.b;
  StringRef logic = setp.takeOneOf({"and", "or", "xor"});
  Value *other = logic.empty() ? nullptr : setp.read(3, 1);
  auto combine = [&](Value *outcome) {
    return logic == "and"   ? b.CreateAnd(outcome, other)
           : logic == "or"  ? b.CreateOr(outcome, other)
           : logic == "xor" ? b.CreateXor(outcome, other)
                            : outcome;
  };
  const Operand &targets = setp[0];
  if (targets.kind != Operand::List)
    return setp.write(combine(outcomes.front()));
  setp.require(targets.members.size() == 2);
  setp.write(targets.members[0], combine(outcomes.front()));
  setp.write(targets.members[1],
             combine(outcomes.size() == 2 ? outcomes.back()
                                          : b.CreateNot(outcomes.front())));
}
