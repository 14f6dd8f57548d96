// Looks at MLIR text without parsing it. MLIR's parser recurses without a
// bound, and so does whatever walks or prints the attributes that it makes.

#include "Scanner.h"
#include "Import/Text.h"
#include "Support/Limits.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::pane;

static bool isWordCharacter(char c) {
  return llvm::isAlnum(c) || StringRef("_$.%@#!^").contains(c);
}

static bool isAlias(StringRef token) {
  return token.starts_with("#") || token.starts_with("!");
}

/// After a value, as in a kernel's `%i < 4`, a `<` is no bracket.
static bool opens(StringRef token, StringRef last) {
  if (token == "<" && last.starts_with("%"))
    return false;
  return token.size() == 1 && StringRef("([{<").contains(token.front());
}

static bool closes(StringRef token) {
  return token.size() == 1 && StringRef(")]}>").contains(token.front());
}

static size_t getTokenLength(StringRef text) {
  if (text.front() == '"')
    return getQuotedLength(text);
  if (isAlias(text))
    return text
        .take_while([](char c) { return isWordCharacter(c) || c == '-'; })
        .rtrim('-')
        .size();
  if (isWordCharacter(text.front()))
    return text.take_while(isWordCharacter).size();
  return llvm::is_contained({"->", ">=", "<="}, text.take_front(2)) ? 2 : 1;
}

LogicalResult pane::forEachToken(StringRef text,
                                 function_ref<LogicalResult(StringRef)> visit) {
  // MLIR's lexer skips a zero byte as it does a space.
  auto isSpace = [](char c) { return !c || llvm::isSpace(c); };
  while (!(text = text.drop_while(isSpace)).empty()) {
    if (text.starts_with("//")) {
      text = text.substr(text.find_first_of("\n\r"));
      continue;
    }
    size_t length = getTokenLength(text);
    if (failed(visit(text.take_front(length))))
      return failure();
    text = text.drop_front(length);
  }
  return success();
}

const char *pane::findUnclosedBracket(StringRef text) {
  SmallVector<const char *> open;
  StringRef last;
  (void)forEachToken(text, [&](StringRef token) {
    if (opens(token, std::exchange(last, token)))
      open.push_back(token.begin());
    else if (closes(token) && !open.empty())
      open.pop_back();
    return success();
  });
  return open.empty() ? nullptr : open.back();
}

namespace {
class LimitChecker {
public:
  LimitChecker(llvm::SourceMgr &sources, MLIRContext *context)
      : sources(sources), context(context) {}

  LogicalResult visit(StringRef token);

private:
  /// What an alias comes to when it is written out.
  struct Alias {
    size_t depth = 0;
    size_t ownTokens = 0;
    size_t aliasedTokens = 0;
    bool isIndex = false;
  };
  struct Bracket {
    bool holdsExpressions;
    /// The expanded depth just inside it.
    size_t depth;
  };

  void followBrackets(StringRef token);
  void followDefinition(StringRef token);
  InFlightDiagnostic fail(StringRef token) {
    return emitError(locateInText(sources, context, token.begin()));
  }

  llvm::SourceMgr &sources;
  MLIRContext *context;
  SmallVector<Bracket> open;
  size_t depth = 0;
  llvm::StringMap<Alias> aliases;
  /// The alias whose definition is being read.
  Alias *defined = nullptr;
  StringRef last, beforeLast;
};
} // namespace

void LimitChecker::followBrackets(StringRef token) {
  if (opens(token, last)) {
    open.push_back({token == "(" || token == "[", ++depth});
  } else if (open.empty()) {
    return;
  } else if (closes(token)) {
    depth = open.pop_back_val().depth - 1;
  } else if (token == ",") {
    depth = open.back().depth;
  } else if (open.back().holdsExpressions) {
    depth += llvm::is_contained({"+", "-", "*", "floordiv", "ceildiv", "mod"},
                                token);
  }
}

void LimitChecker::followDefinition(StringRef token) {
  if (!open.empty())
    return;
  if (token == "=" && isAlias(last))
    defined = &(aliases[last] = Alias());
  else if (token == "module" || token == "func.func" || token == "{")
    defined = nullptr;
}

LogicalResult LimitChecker::visit(StringRef token) {
  followDefinition(token);
  followBrackets(token);
  Alias used = isAlias(token) ? aliases.lookup(token) : Alias();
  bool isIndex = token == "index" || used.isIndex;
  if (defined) {
    defined->isIndex |= isIndex && last == "=" && open.empty();
    defined->depth = std::max(defined->depth, depth + used.depth);
    defined->aliasedTokens += used.ownTokens + used.aliasedTokens;
    ++defined->ownTokens;
    if (defined->aliasedTokens > maxAliasedTokens)
      return fail(token) << "written out, the aliases in this alias have more "
                         << "tokens than the limit of " << maxAliasedTokens;
  }
  if (open.size() > maxNesting)
    return fail(token) << "brackets nest deeper than the limit of "
                       << maxNesting;
  if (depth + used.depth > maxExpandedNesting)
    return fail(token) << "aliases and operators nest deeper than the limit of "
                       << maxExpandedNesting;
  // A shape is one token here, and takes MLIR's lexer quadratic time.
  if ((llvm::isDigit(token.front()) || last == "?") &&
      token.size() > maxNumberLength)
    return fail(token) << describeLongNumber();
  // MLIR's parser makes room for all results up to the one that is used.
  if (uint64_t result = 0; (token.starts_with("%") || last.starts_with("%")) &&
                           !token.rsplit('#').second.getAsInteger(10, result) &&
                           result >= maxTupleMembers)
    return fail(token) << "an op cannot have more results than the limit of "
                       << maxTupleMembers;
  // MLIR's parser crashes on this one.
  if (beforeLast == "array" && last == "<" && isIndex)
    return fail(token) << "an array attribute cannot hold indices; use i64";
  beforeLast = std::exchange(last, token);
  return success();
}

LogicalResult pane::checkTextLimits(llvm::SourceMgr &sources,
                                    MLIRContext *context) {
  LimitChecker checker(sources, context);
  return forEachToken(getProgramText(sources),
                      [&](StringRef token) { return checker.visit(token); });
}
