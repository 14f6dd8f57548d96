// One PTX instruction, while it is turned into LLVM IR.
//
// Each function that defines an opcode follows NVIDIA's "Parallel Thread
// Execution ISA". It takes the modifiers that it knows, and one that is left
// over refuses the module, so no form runs with a guessed meaning.

#ifndef PANE_SIMULATOR_PTX_INSTRUCTION_H
#define PANE_SIMULATOR_PTX_INSTRUCTION_H

#include "Simulator/Code/Calls.h"
#include "Simulator/Ptx/Syntax.h"
#include "llvm/ADT/StringMap.h"

namespace pane::sim::ptx {

using llvm::Value;

/// What the names in a kernel stand for.
class Scope {
public:
  explicit Scope(Builder &b) : b(b) {}

  struct Symbol {
    /// A register or parameter has a width, and a slot from its first use.
    unsigned bits = 0;
    llvm::AllocaInst *slot = nullptr;
    /// A variable has an address.
    Value *address = nullptr;
  };

  void enter() { levels.emplace_back(); }
  void leave() { levels.pop_back(); }
  size_t getDepth() const { return levels.size(); }
  Symbol &declare(StringRef name) { return levels.back()[name] = {}; }
  /// Null if it is not declared.
  Symbol *find(StringRef name);

  llvm::AllocaInst *getSlot(Symbol &symbol);
  llvm::BasicBlock *getLabel(StringRef name);
  /// Continues in a new block, after an instruction that ends one.
  void beginBlock();

  Builder &b;
  llvm::StringMap<llvm::BasicBlock *> labels;
  llvm::SmallVector<llvm::AllocaInst *> slots;
  Symbol carry{.bits = 1};
  int32_t sites = 0;

private:
  std::vector<llvm::StringMap<Symbol>> levels{1};
};

class Instruction {
public:
  /// Reads the rest of a statement that starts with `mnemonic`.
  Instruction(Scanner &scanner, Scope &scope, StringRef mnemonic);
  void emit();

  /// Whether the modifier is there. Each of these three removes what it finds.
  bool take(StringRef modifier);
  /// Whichever of `choices` is there, or nothing.
  StringRef takeOneOf(std::initializer_list<StringRef> choices);
  /// The first type among the modifiers.
  const Format &takeFormat();
  /// Whether the last modifier is a float type.
  bool isFloat() const;

  const Operand &operator[](size_t number);
  size_t size() const { return operands.size(); }

  /// The low `bits` of an operand, as an integer.
  Value *read(const Operand &operand, unsigned bits);
  Value *read(size_t number, unsigned bits) {
    return read((*this)[number], bits);
  }
  /// A register that is wider than `value` gets it extended.
  void write(const Operand &operand, Value *value, bool isSigned = false);
  void write(Value *value) { write((*this)[0], value); }

  /// Writes `compute(lanes of operands 1 to count)` for each lane of `format`.
  void mapLanes(const Format &format, size_t count,
                llvm::function_ref<Value *(llvm::ArrayRef<Value *>)> compute);
  Value *getLane(Value *whole, unsigned lane, unsigned bits);
  /// The first is in the low bits.
  Value *joinLanes(llvm::ArrayRef<Value *> lanes);

  [[noreturn]] void refuse(const llvm::Twine &reason) const {
    scanner.refuse(reason);
  }
  void require(bool isModelled) const {
    if (!isModelled)
      refuse("the simulator does not model this form");
  }

  Scope &scope;
  Builder &b;
  StringRef opcode;

private:
  Scope::Symbol &findSymbol(StringRef name);

  Scanner &scanner;
  llvm::SmallVector<StringRef, 6> modifiers;
  llvm::SmallVector<Operand, 4> operands;
  size_t operandsUsed = 0;
};

using Definitions = llvm::StringMap<void (*)(Instruction &)>;

void defineIntegerInstructions(Definitions &opcodes);
/// These come first for an instruction whose last type is a float's.
void defineFloatInstructions(Definitions &opcodes);
void defineMovesAndControl(Definitions &opcodes);

/// Ends a `setp` whose comparison gave `outcomes`, one for each lane.
void writePredicates(Instruction &setp, llvm::ArrayRef<Value *> outcomes);
void convert(Instruction &cvt);

} // namespace pane::sim::ptx

#endif // PANE_SIMULATOR_PTX_INSTRUCTION_H
