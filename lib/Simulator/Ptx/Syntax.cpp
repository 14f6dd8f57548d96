// The tokens, operands and types of PTX.

#include "Simulator/Ptx/Syntax.h"
#include "Simulator/Device/Error.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace pane::sim::ptx;

const Format *Format::find(StringRef name) {
  static const Format formats[] = {
      {"b32", Bits, 32},
      {"b64", Bits, 64},
      {"b16", Bits, 16},
      {"b8", Bits, 8},
      {"s32", Signed, 32},
      {"s64", Signed, 64},
      {"s16", Signed, 16},
      {"s8", Signed, 8},
      {"u32", Unsigned, 32},
      {"u64", Unsigned, 64},
      {"u16", Unsigned, 16},
      {"u8", Unsigned, 8},
      {"s16x2", Signed, 32, nullptr, 2},
      {"u16x2", Unsigned, 32, nullptr, 2},
      {"pred", Predicate, 1},
      {"f32", Float, 32, &APFloat::IEEEsingle()},
      {"f64", Float, 64, &APFloat::IEEEdouble()},
      {"f16", Float, 16, &APFloat::IEEEhalf()},
      {"bf16", Float, 16, &APFloat::BFloat()},
      {"f16x2", Float, 32, &APFloat::IEEEhalf(), 2},
      {"bf16x2", Float, 32, &APFloat::BFloat(), 2},
      {"e4m3x2", Float, 16, &APFloat::Float8E4M3FN(), 2},
      {"e5m2x2", Float, 16, &APFloat::Float8E5M2(), 2},
  };
  for (const Format &format : formats)
    if (format.name == name)
      return &format;
  return nullptr;
}

static bool isInWord(char c) {
  return isAlnum(c) || c == '_' || c == '$' || c == '%' || c == '.';
}

void Scanner::advance() {
  while (true) {
    rest = rest.ltrim();
    if (rest.consume_front("//"))
      rest = rest.substr(rest.find('\n'));
    else if (rest.consume_front("/*"))
      rest = rest.substr(rest.find("*/")).substr(2);
    else
      break;
  }
  size_t length = rest.starts_with("\"") ? rest.find('"', 1) + 1
                                         : rest.take_while(isInWord).size();
  token = rest.take_front(std::max<size_t>(length, 1));
  rest = rest.drop_front(token.size());
}

StringRef Scanner::next() {
  StringRef current = token;
  if (current.empty())
    refuse("the text ends early");
  advance();
  return current;
}

bool Scanner::accept(StringRef expected) {
  return token == expected && !next().empty();
}

void Scanner::expect(StringRef expected) {
  if (!accept(expected))
    refuse("expected '" + expected + "', but found '" + token + "'");
}

uint64_t Scanner::readNumber() {
  bool isNegative = accept("-");
  StringRef word = next();
  uint64_t number = 0;
  if (word.rtrim('U').getAsInteger(0, number))
    refuse("expected an integer, but found '" + word + "'");
  return isNegative ? -number : number;
}

Operand Scanner::readSimpleOperand() {
  bool isSingle = token.starts_with_insensitive("0f");
  if (isSingle || token.starts_with_insensitive("0d")) {
    Operand real{isSingle ? Operand::Single : Operand::Double};
    if (next().drop_front(2).getAsInteger(16, real.number))
      refuse("a float's bits are not hexadecimal");
    return real;
  }
  if (token == "-" || (!token.empty() && isDigit(token.front())))
    return {.kind = Operand::Integer, .number = readNumber()};
  bool isNegated = accept("!");
  if (token.empty() || !isInWord(token.front()))
    refuse("expected an operand, but found '" + token + "'");
  return {.kind = Operand::Name, .name = next(), .isNegated = isNegated};
}

Operand Scanner::readOperand() {
  if (accept("[")) {
    Operand address = readSimpleOperand();
    address.kind = Operand::Address;
    if (accept("+"))
      address.number += readNumber();
    expect("]");
    return address;
  }
  if (token == "{" || token == "(") {
    StringRef end = next() == "{" ? "}" : ")";
    Operand list{Operand::List};
    while (!accept(end)) {
      if (!list.members.empty())
        expect(",");
      list.members.push_back(readSimpleOperand());
    }
    return list;
  }
  Operand first = readSimpleOperand();
  if (!accept("|"))
    return first;
  return {.kind = Operand::List, .members = {first, readSimpleOperand()}};
}

void Scanner::refuse(const Twine &reason) const {
  size_t offset = statement - text.data();
  StringRef line = text.substr(offset).split('\n').first.take_front(100).trim();
  std::string quoted = line.str();
  std::ranges::replace(quoted, '\t', ' ');
  throw pane::sim::Error{Code::InvalidCode,
                         ("line " +
                          Twine(text.take_front(offset).count('\n') + 1) +
                          " of the PTX (" + quoted + "): " + reason)
                             .str()};
}
