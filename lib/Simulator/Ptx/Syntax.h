// The tokens, operands and types of PTX.

#ifndef PANE_SIMULATOR_PTX_SYNTAX_H
#define PANE_SIMULATOR_PTX_SYNTAX_H

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Twine.h"

#include <vector>

namespace pane::sim::ptx {

using llvm::StringRef;

/// A type, such as `.s32` or `.f16x2`.
struct Format {
  enum Kind { Predicate, Bits, Unsigned, Signed, Float };

  StringRef name;
  Kind kind;
  /// Of all lanes together.
  unsigned bits;
  const llvm::fltSemantics *semantics = nullptr;
  unsigned lanes = 1;

  bool isFloat() const { return kind == Float; }
  bool isSigned() const { return kind == Signed; }
  unsigned getLaneBits() const { return bits / lanes; }

  /// Null if there is no such type.
  static const Format *find(StringRef name);
};

struct Operand {
  enum Kind {
    /// A register, a variable, a label, or `_`. `!name` is negated.
    Name,
    Integer,
    /// The bits of an f32 or of an f64.
    Single,
    Double,
    /// `[name + number]`
    Address,
    /// `{a, b}`, `(a, b)` or `a|b`
    List
  };

  Kind kind;
  StringRef name = "";
  uint64_t number = 0;
  bool isNegated = false;
  std::vector<Operand> members = {};
};

class Scanner {
public:
  explicit Scanner(StringRef text) : text(text), rest(text) { advance(); }

  /// Empty at the end. A word keeps its dots, as in "ld.global.b32".
  StringRef peek() const { return token; }
  StringRef next();
  bool accept(StringRef expected);
  void expect(StringRef expected);
  uint64_t readNumber();
  Operand readOperand();

  /// Makes the next token the place that `refuse` quotes.
  void beginStatement() { statement = token.data(); }
  [[noreturn]] void refuse(const llvm::Twine &reason) const;

private:
  void advance();
  Operand readSimpleOperand();

  StringRef text, rest, token;
  const char *statement = text.data();
};

} // namespace pane::sim::ptx

#endif // PANE_SIMULATOR_PTX_SYNTAX_H
