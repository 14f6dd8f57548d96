// PTX's integer, logic and bit-field instructions.

#include "Simulator/Device/Kernel.h"
#include "Simulator/Ptx/Instruction.h"
#include "llvm/ADT/StringSwitch.h"

using namespace pane::sim;
using namespace pane::sim::ptx;
using llvm::ArrayRef;
using llvm::CmpInst;
namespace Intrinsic = llvm::Intrinsic;

static const Format &takeInteger(Instruction &i, bool allowsLanes = false) {
  const Format &format = i.takeFormat();
  i.require(!format.isFloat() && (allowsLanes || format.lanes == 1));
  return format;
}

static Value *constant(Value *like, int64_t value) {
  return llvm::ConstantInt::getSigned(like->getType(), value);
}

/// x + y or x - y. The opcodes that end in c also take the carry flag, and .cc
/// sets it.
static Value *addWithCarry(Instruction &i, Value *x, Value *y, bool subtracts) {
  Builder &b = i.b;
  bool takesCarry = i.opcode.ends_with("c"), setsCarry = i.take("cc");
  auto combine = [&](Value *left, Value *right) {
    return subtracts ? b.CreateSub(left, right) : b.CreateAdd(left, right);
  };
  if (!takesCarry && !setsCarry)
    return combine(x, y);
  unsigned bits = x->getType()->getIntegerBitWidth();
  llvm::Type *wide = b.getIntNTy(2 * bits);
  Value *flag = i.scope.getSlot(i.scope.carry);
  Value *sum = combine(b.CreateZExt(x, wide), b.CreateZExt(y, wide));
  if (takesCarry)
    sum = combine(sum, b.CreateZExt(b.CreateLoad(b.getInt1Ty(), flag), wide));
  if (setsCarry)
    b.CreateStore(b.CreateTrunc(b.CreateLShr(sum, bits), b.getInt1Ty()), flag);
  return b.CreateTrunc(sum, x->getType());
}

static void add(Instruction &i) {
  i.mapLanes(takeInteger(i, /*allowsLanes=*/true), 2, [&](ArrayRef<Value *> x) {
    return addWithCarry(i, x[0], x[1], i.opcode.starts_with("sub"));
  });
}

static void multiply(Instruction &i) {
  Builder &b = i.b;
  const Format &format = takeInteger(i);
  StringRef part = i.takeOneOf({"lo", "hi", "wide"});
  i.require(!part.empty());
  llvm::Type *type = b.getIntNTy(part == "lo" ? format.bits : 2 * format.bits);
  Value *x = b.CreateIntCast(i.read(1, format.bits), type, format.isSigned());
  Value *y = b.CreateIntCast(i.read(2, format.bits), type, format.isSigned());
  Value *product = b.CreateMul(x, y);
  if (part == "hi")
    product = i.getLane(product, 1, format.bits);
  if (i.opcode != "mul")
    product = addWithCarry(
        i, product, i.read(3, product->getType()->getIntegerBitWidth()), false);
  i.write(product);
}

/// The result for a divisor of 0 is unspecified, but there is no trap.
static void divide(Instruction &i) {
  Builder &b = i.b;
  const Format &format = takeInteger(i);
  Value *x = i.read(1, format.bits), *y = i.read(2, format.bits);
  Value *isZero = b.CreateIsNull(y);
  Value *negates =
      format.isSigned() ? b.CreateICmpEQ(y, constant(y, -1)) : b.getFalse();
  x = b.CreateSelect(negates, b.CreateNeg(x), x);
  y = b.CreateSelect(b.CreateOr(isZero, negates), constant(y, 1), y);
  using Op = llvm::Instruction;
  Value *result = b.CreateBinOp(i.opcode == "div"
                                    ? (format.isSigned() ? Op::SDiv : Op::UDiv)
                                    : (format.isSigned() ? Op::SRem : Op::URem),
                                x, y);
  i.write(b.CreateSelect(isZero, constant(x, poison), result));
}

static void pickExtreme(Instruction &i) {
  const Format &format = takeInteger(i, /*allowsLanes=*/true);
  bool isMin = i.opcode == "min", clampsAtZero = i.take("relu");
  CmpInst::Predicate less =
      format.isSigned() ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT;
  i.mapLanes(format, 2, [&](ArrayRef<Value *> x) {
    Value *chosen =
        i.b.CreateSelect(i.b.CreateICmp(less, x[0], x[1]), x[!isMin], x[isMin]);
    if (!clampsAtZero)
      return chosen;
    return i.b.CreateSelect(i.b.CreateIsNeg(chosen), constant(chosen, 0),
                            chosen);
  });
}

static void applyUnary(Instruction &i) {
  Builder &b = i.b;
  Value *x = i.read(1, takeInteger(i).bits);
  auto count = [&](Value *bits) {
    return b.CreateZExtOrTrunc(bits, b.getInt32Ty());
  };
  if (i.opcode == "not")
    i.write(b.CreateNot(x));
  else if (i.opcode == "neg")
    i.write(b.CreateNeg(x));
  else if (i.opcode == "abs")
    i.write(b.CreateSelect(b.CreateIsNeg(x), b.CreateNeg(x), x));
  else if (i.opcode == "brev")
    i.write(b.CreateUnaryIntrinsic(Intrinsic::bitreverse, x));
  else if (i.opcode == "popc")
    i.write(count(b.CreateUnaryIntrinsic(Intrinsic::ctpop, x)));
  else
    i.write(count(b.CreateBinaryIntrinsic(Intrinsic::ctlz, x, b.getFalse())));
}

template <llvm::Instruction::BinaryOps Op>
static void applyLogic(Instruction &i) {
  i.mapLanes(takeInteger(i), 2, [&](ArrayRef<Value *> x) {
    return i.b.CreateBinOp(Op, x[0], x[1]);
  });
}

/// An amount past the width counts as the width.
static void shift(Instruction &i) {
  Builder &b = i.b;
  const Format &format = takeInteger(i);
  Value *x = i.read(1, format.bits), *amount = i.read(2, 32);
  Value *fits = b.CreateICmpULT(amount, constant(amount, format.bits));
  amount = b.CreateZExtOrTrunc(
      b.CreateSelect(fits, amount, constant(amount, format.bits - 1)),
      x->getType());
  if (i.opcode == "shr" && format.isSigned())
    return i.write(b.CreateAShr(x, amount));
  i.write(b.CreateSelect(fits,
                         i.opcode == "shl" ? b.CreateShl(x, amount)
                                           : b.CreateLShr(x, amount),
                         constant(x, 0)));
}

static void shiftFunnel(Instruction &i) {
  Builder &b = i.b;
  StringRef direction = i.takeOneOf({"l", "r"});
  StringRef mode = i.takeOneOf({"wrap", "clamp"});
  i.require(i.take("b32") && !direction.empty() && !mode.empty());
  Value *pair = i.joinLanes({i.read(1, 32), i.read(2, 32)});
  Value *amount = b.CreateZExt(i.read(3, 32), pair->getType());
  amount = mode == "wrap" ? b.CreateAnd(amount, 31)
                          : b.CreateBinaryIntrinsic(Intrinsic::umin, amount,
                                                    constant(amount, 32));
  i.write(direction == "l" ? i.getLane(b.CreateShl(pair, amount), 1, 32)
                           : i.getLane(b.CreateLShr(pair, amount), 0, 32));
}

static uint64_t extractField(uint64_t x, uint32_t position, uint32_t length,
                             uint32_t bits, uint32_t isSigned) {
  position &= 0xFF;
  length &= 0xFF;
  uint32_t inside = position < bits ? std::min(length, bits - position) : 0;
  auto mask = llvm::maskTrailingOnes<uint64_t>(inside);
  bool isNegative = isSigned && length != 0 &&
                    (x >> std::min(position + length - 1, bits - 1) & 1);
  return (inside ? x >> position & mask : 0) | (isNegative ? ~mask : 0);
}

static uint64_t insertField(uint64_t field, uint64_t x, uint32_t position,
                            uint32_t length) {
  position &= 0xFF;
  if (position >= 64)
    return x;
  uint64_t mask = llvm::maskTrailingOnes<uint64_t>(std::min(length & 0xFF, 64U))
                  << position;
  return (x & ~mask) | (field << position & mask);
}

static void moveField(Instruction &i) {
  Builder &b = i.b;
  const Format &format = takeInteger(i);
  auto readWord = [&](size_t number) {
    return b.CreateZExt(i.read(number, format.bits), b.getInt64Ty());
  };
  Value *result =
      i.opcode == "bfe"
          ? callSimulator(b, extractField, readWord(1), i.read(2, 32),
                          i.read(3, 32), format.bits, format.isSigned())
          : callSimulator(b, insertField, readWord(1), readWord(2),
                          i.read(3, 32), i.read(4, 32));
  i.write(i.getLane(result, 0, format.bits));
}

/// Each nibble of the last operand picks one of eight bytes, or only its sign.
static void permute(Instruction &i) {
  Builder &b = i.b;
  i.require(i.take("b32"));
  Value *low = i.read(1, 32), *high = i.read(2, 32), *nibbles = i.read(3, 32);
  // The selectors are mostly constant, and then so are these conditions.
  auto choose = [&](Value *condition, Value *set, Value *clear) {
    auto *known = llvm::dyn_cast<llvm::ConstantInt>(condition);
    return !known           ? b.CreateSelect(condition, set, clear)
           : known->isOne() ? set
                            : clear;
  };
  llvm::SmallVector<Value *, 4> bytes;
  for (unsigned place = 0; place < 4; ++place) {
    Value *nibble = b.CreateLShr(nibbles, 4 * place);
    Value *word = choose(i.getLane(nibble, 2, 1), high, low);
    Value *byte = i.getLane(
        b.CreateLShr(word, b.CreateShl(b.CreateAnd(nibble, 3), 3)), 0, 8);
    bytes.push_back(
        choose(i.getLane(nibble, 3, 1), b.CreateAShr(byte, 7), byte));
  }
  i.write(i.joinLanes(bytes));
}

static void compare(Instruction &i) {
  const Format &format = takeInteger(i);
  auto predicate = llvm::StringSwitch<CmpInst::Predicate>(
                       i.takeOneOf({"eq", "ne", "lt", "le", "gt", "ge", "lo",
                                    "ls", "hi", "hs"}))
                       .Case("eq", CmpInst::ICMP_EQ)
                       .Case("ne", CmpInst::ICMP_NE)
                       .Cases({"lt", "lo"}, CmpInst::ICMP_ULT)
                       .Cases({"le", "ls"}, CmpInst::ICMP_ULE)
                       .Cases({"gt", "hi"}, CmpInst::ICMP_UGT)
                       .Cases({"ge", "hs"}, CmpInst::ICMP_UGE)
                       .Default(CmpInst::BAD_ICMP_PREDICATE);
  i.require(predicate != CmpInst::BAD_ICMP_PREDICATE);
  if (format.isSigned())
    predicate = llvm::ICmpInst::getSignedPredicate(predicate);
  Value *x = i.read(1, format.bits);
  writePredicates(i, i.b.CreateICmp(predicate, x, i.read(2, format.bits)));
}

void ptx::defineIntegerInstructions(Definitions &opcodes) {
  opcodes["add"] = opcodes["addc"] = opcodes["sub"] = opcodes["subc"] = add;
  opcodes["mul"] = opcodes["mad"] = opcodes["madc"] = multiply;
  opcodes["div"] = opcodes["rem"] = divide;
  opcodes["min"] = opcodes["max"] = pickExtreme;
  for (StringRef opcode : {"not", "neg", "abs", "brev", "popc", "clz"})
    opcodes[opcode] = applyUnary;
  opcodes["and"] = applyLogic<llvm::Instruction::And>;
  opcodes["or"] = applyLogic<llvm::Instruction::Or>;
  opcodes["xor"] = applyLogic<llvm::Instruction::Xor>;
  opcodes["shl"] = opcodes["shr"] = shift;
  opcodes["shf"] = shiftFunnel;
  opcodes["bfe"] = opcodes["bfi"] = moveField;
  opcodes["prmt"] = permute;
  opcodes["setp"] = compare;
}
