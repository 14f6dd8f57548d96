// PTX's float arithmetic and comparisons.
//
// The manual only bounds the error of the .approx forms. Here they give the
// nearest result, so a real device may differ in the last bits.

#include "Simulator/Ptx/Rounding.h"

#include <cfenv>
#include <cmath>

using namespace pane::sim;
using namespace pane::sim::ptx;
using llvm::ArrayRef;
using llvm::CmpInst;
using llvm::RoundingMode;
namespace Intrinsic = llvm::Intrinsic;

/// Writes `compute` of the decoded lanes of `count` operands, with .ftz and
/// .sat. The result is rounded to nearest, if it needs that.
static void mapFloats(Instruction &i, const Format &format, size_t count,
                      llvm::function_ref<Value *(ArrayRef<Value *>)> compute) {
  Builder &b = i.b;
  i.require(format.getLaneBits() >= 16);
  bool flushes = i.take("ftz"), saturates = i.take("sat");
  i.mapLanes(format, count, [&](ArrayRef<Value *> lanes) {
    llvm::SmallVector<Value *, 3> values;
    for (Value *bits : lanes)
      values.push_back(
          decode(b, format, flushes ? flushBits(b, format, bits) : bits));
    Value *result = compute(values);
    Value *bits = encode(b, format, saturates ? saturate(b, result) : result);
    return flushes ? flushBits(b, format, bits) : bits;
  });
}

namespace {
enum class Operation : int32_t { Add, Subtract, Multiply, Divide, Root, Fused };
} // namespace

template <typename Real>
static Real computeDirected(Operation operation, int32_t direction, Real first,
                            Real second, Real third) {
  // Without `volatile` the compiler may compute on the wrong side of the calls.
  volatile Real x = first, y = second, z = third;
  std::fesetround(direction);
  x = operation == Operation::Add        ? x + y
      : operation == Operation::Subtract ? x - y
      : operation == Operation::Multiply ? x * y
      : operation == Operation::Divide   ? x / y
      : operation == Operation::Root     ? std::sqrt(Real(x))
                                         : std::fma(Real(x), Real(y), Real(z));
  std::fesetround(FE_TONEAREST);
  return x;
}

/// x * y + z, rounded once to a 16-bit format.
static float fuseNarrow(float x, float y, float z,
                        const llvm::fltSemantics *semantics) {
  auto narrow = [&](float value) {
    llvm::APFloat result(value);
    bool ignored = false;
    result.convert(*semantics, RoundingMode::NearestTiesToEven, &ignored);
    return result;
  };
  llvm::APFloat result = narrow(x);
  result.fusedMultiplyAdd(narrow(y), narrow(z),
                          RoundingMode::NearestTiesToEven);
  return result.convertToFloat();
}

static Value *compute(Builder &b, Operation operation, RoundingMode mode,
                      ArrayRef<Value *> x) {
  if (mode != RoundingMode::NearestTiesToEven) {
    int direction = mode == RoundingMode::TowardZero       ? FE_TOWARDZERO
                    : mode == RoundingMode::TowardNegative ? FE_DOWNWARD
                                                           : FE_UPWARD;
    auto call = [&](auto function) {
      return callSimulator(b, function, operation, direction, x[0],
                           x[x.size() > 1], x.back());
    };
    return x[0]->getType()->isFloatTy() ? call(computeDirected<float>)
                                        : call(computeDirected<double>);
  }
  switch (operation) {
  case Operation::Add:
    return b.CreateFAdd(x[0], x[1]);
  case Operation::Subtract:
    return b.CreateFSub(x[0], x[1]);
  case Operation::Multiply:
    return b.CreateFMul(x[0], x[1]);
  case Operation::Divide:
    return b.CreateFDiv(x[0], x[1]);
  case Operation::Root:
    return b.CreateUnaryIntrinsic(Intrinsic::sqrt, x[0]);
  case Operation::Fused:
    return b.CreateFMA(x[0], x[1], x[2]);
  }
  llvm_unreachable("all operations are above");
}

/// An f32 has over twice the digits of a 16-bit float, so only a fused
/// operation can tell that it was rounded to an f32 first.
template <Operation Op, size_t Count> static void applyRounded(Instruction &i) {
  const Format &format = i.takeFormat();
  bool isNarrow = format.getLaneBits() < 32;
  RoundingMode mode = takeRounding(i).value_or(RoundingMode::NearestTiesToEven);
  i.require(!isNarrow || mode == RoundingMode::NearestTiesToEven);
  if (Op == Operation::Root)
    i.take("approx");
  mapFloats(i, format, Count, [&](ArrayRef<Value *> x) {
    if (Op == Operation::Fused && isNarrow)
      return callSimulator(i.b, fuseNarrow, x[0], x[1], x[2], format.semantics);
    return compute(i.b, Op, mode, x);
  });
}

/// div.approx multiplies by a reciprocal that is flushed to zero.
static float divideApproximately(float x, float y) {
  return std::abs(y) > 0x1p126F ? x * std::copysign(0.0F, y) : x / y;
}

static void divide(Instruction &i) {
  if (i.takeOneOf({"approx", "full"}) != "approx")
    return applyRounded<Operation::Divide, 2>(i);
  const Format &format = i.takeFormat();
  i.require(format.name == "f32");
  mapFloats(i, format, 2, [&](ArrayRef<Value *> x) {
    return callSimulator(i.b, divideApproximately, x[0], x[1]);
  });
}

static double getReciprocalRoot(double x) {
  return 1 / std::sqrt(static_cast<long double>(x));
}

static void approximate(Instruction &i) {
  using Function = double (*)(double);
  static const std::pair<StringRef, Function> functions[] = {
      {"rcp", [](double x) { return 1 / x; }},
      {"rsqrt", getReciprocalRoot},
      {"ex2", std::exp2},
      {"lg2", std::log2},
      {"sin", std::sin},
      {"cos", std::cos},
      {"tanh", std::tanh}};
  Function function = llvm::find_if(functions, [&](const auto &entry) {
                        return entry.first == i.opcode;
                      })->second;
  Builder &b = i.b;
  const Format &format = i.takeFormat();
  if (format.bits == 64 && i.take("ftz")) {
    // These forms work on the high word alone.
    auto keepHigh = [&](Value *bits) {
      return b.CreateAnd(flushBits(b, format, bits), ~uint64_t{UINT32_MAX});
    };
    Value *x = decode(b, format, keepHigh(i.read(1, 64)));
    return i.write(keepHigh(encode(b, format, callSimulator(b, function, x))));
  }
  mapFloats(i, format, 1, [&](ArrayRef<Value *> x) {
    return callSimulator(b, function, b.CreateFPExt(x[0], b.getDoubleTy()));
  });
}

static void requireApproximate(Instruction &i) {
  i.require(i.take("approx"));
  approximate(i);
}

static void takeReciprocal(Instruction &i) {
  if (i.take("approx"))
    return approximate(i);
  std::optional<RoundingMode> mode = takeRounding(i);
  i.require(mode.has_value());
  mapFloats(i, i.takeFormat(), 1, [&](ArrayRef<Value *> x) {
    return compute(i.b, Operation::Divide, *mode,
                   {llvm::ConstantFP::get(x[0]->getType(), 1.0), x[0]});
  });
}

/// The manual leaves open which NaN these give, so they too lose its payload.
static void changeSign(Instruction &i) {
  mapFloats(i, i.takeFormat(), 1, [&](ArrayRef<Value *> x) {
    return i.opcode == "neg" ? i.b.CreateFNeg(x[0])
                             : i.b.CreateUnaryIntrinsic(Intrinsic::fabs, x[0]);
  });
}

/// The sign comes first, unlike in C.
static void copySign(Instruction &i) {
  const Format &format = i.takeFormat();
  llvm::APInt sign = llvm::APInt::getSignMask(format.getLaneBits());
  i.mapLanes(format, 2, [&](ArrayRef<Value *> x) {
    return i.b.CreateOr(i.b.CreateAnd(x[0], sign), i.b.CreateAnd(x[1], ~sign));
  });
}

/// -0 is below +0. A NaN loses to a number, unless the form is .NaN.
template <typename Real>
static Real pick(Real x, Real y, int32_t isMin, int32_t nanWins) {
  if (std::isnan(x) || std::isnan(y))
    return std::isnan(x) == bool(nanWins) ? x : y;
  bool isLess = x == y ? std::signbit(x) : x < y;
  return isLess == bool(isMin) ? x : y;
}

static void pickExtreme(Instruction &i) {
  bool isMin = i.opcode == "min", nanWins = i.take("NaN");
  // Since sm_100 there may be three operands.
  size_t count = i.size() == 4 ? 3 : 2;
  mapFloats(i, i.takeFormat(), count, [&](ArrayRef<Value *> x) {
    Value *best = x[0];
    for (Value *next : x.drop_front())
      best = best->getType()->isFloatTy()
                 ? callSimulator(i.b, pick<float>, best, next, isMin, nanWins)
                 : callSimulator(i.b, pick<double>, best, next, isMin, nanWins);
    return best;
  });
}

static void compare(Instruction &i) {
  // In the order of LLVM's predicates.
  constexpr StringRef names[] = {"eq",  "gt",  "ge",  "lt",  "le",
                                 "ne",  "num", "nan", "equ", "gtu",
                                 "geu", "ltu", "leu", "neu"};
  const StringRef *name =
      llvm::find_if(names, [&](StringRef each) { return i.take(each); });
  i.require(name != std::end(names));
  auto predicate = CmpInst::Predicate(CmpInst::FCMP_OEQ + (name - names));
  const Format &format = i.takeFormat();
  bool flushes = i.take("ftz");
  auto read = [&](size_t number, unsigned lane) {
    Value *bits =
        i.getLane(i.read(number, format.bits), lane, format.getLaneBits());
    return decode(i.b, format, flushes ? flushBits(i.b, format, bits) : bits);
  };
  llvm::SmallVector<Value *, 2> outcomes;
  for (unsigned lane = 0; lane < format.lanes; ++lane) {
    Value *x = read(1, lane);
    outcomes.push_back(i.b.CreateFCmp(predicate, x, read(2, lane)));
  }
  writePredicates(i, outcomes);
}

void ptx::defineFloatInstructions(Definitions &opcodes) {
  opcodes["add"] = applyRounded<Operation::Add, 2>;
  opcodes["sub"] = applyRounded<Operation::Subtract, 2>;
  opcodes["mul"] = applyRounded<Operation::Multiply, 2>;
  opcodes["fma"] = opcodes["mad"] = applyRounded<Operation::Fused, 3>;
  opcodes["sqrt"] = applyRounded<Operation::Root, 1>;
  opcodes["div"] = divide;
  opcodes["rcp"] = takeReciprocal;
  for (StringRef opcode : {"rsqrt", "ex2", "lg2", "sin", "cos", "tanh"})
    opcodes[opcode] = requireApproximate;
  opcodes["abs"] = opcodes["neg"] = changeSign;
  opcodes["copysign"] = copySign;
  opcodes["min"] = opcodes["max"] = pickExtreme;
  opcodes["setp"] = compare;
}
