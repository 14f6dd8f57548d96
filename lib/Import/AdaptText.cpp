// Rewrites MLIR text as other tools save it into what MLIR's parser reads.

#include "Dialect/StableHLO/Dialects.h"
#include "Import/Text.h"
#include "Scanner.h"
#include "Support/Limits.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::pane;

namespace {
/// Puts `replacement` in the place of `old`, which points into the text.
struct Edit {
  StringRef old;
  std::string replacement;
};
} // namespace

/// Each rule looks at a token and at the `rest` of the text, which starts with
/// that token.
using Rule = std::optional<Edit> (*)(StringRef token, StringRef rest);

/// The groups of `pattern` near the start of `text`, or none.
static SmallVector<StringRef> match(const llvm::Regex &pattern,
                                    StringRef text) {
  // Room for `maxRank` numbers of 64 bits. A search that fails must not run
  // through the rest of the file.
  constexpr size_t longestMatch = 2048;
  SmallVector<StringRef> groups;
  pattern.match(text.take_front(longestMatch), &groups);
  return groups;
}

/// `dense<"0x0100..."> : tensor<...xi1>` with a byte for each element. Later
/// versions of MLIR print that, and ours expects a bit for each.
static std::optional<Edit> packBooleans(StringRef token, StringRef rest) {
  StringRef digits = token;
  if (!digits.consume_front("\"0x") || !digits.consume_back("\""))
    return std::nullopt;
  static const llvm::Regex type("^ *> *: *tensor *< *(([0-9]+x)+)i1 *>");
  SmallVector<StringRef> groups = match(type, rest.drop_front(token.size()));
  if (groups.empty())
    return std::nullopt;
  uint64_t count = 1, size = 0;
  while (!groups[1].consumeInteger(10, size) && groups[1].consume_front("x"))
    count = llvm::SaturatingMultiply(count, size);
  std::string bytes;
  if (count < 2 || digits.size() % 2 != 0 || digits.size() / 2 != count ||
      !llvm::tryGetFromHex(digits, bytes))
    return std::nullopt;
  SmallVector<uint8_t> packed(llvm::divideCeil(bytes.size(), 8));
  for (auto [index, byte] : llvm::enumerate(bytes))
    packed[index / 8] |= (byte != 0) << index % 8;
  std::string replacement = "\"0x" + llvm::toHex(packed) + '"';
  replacement.resize(token.size(), ' ');
  return Edit{token, replacement};
}

/// MHLO has the same ops as StableHLO and CHLO, under its own name.
static std::optional<Edit> renameMhloOp(StringRef token, StringRef rest) {
  StringRef name = token.trim('"'),
            next = rest.drop_front(token.size()).ltrim();
  bool isOp = name == token ? !next.starts_with("=") : next.starts_with("(");
  if (!name.starts_with("mhlo.") || !isOp)
    return std::nullopt;
  std::string mnemonic = name.split('.').second.str();
  llvm::replace(mnemonic, '-', '_');
  if (mnemonic == "copy")
    mnemonic = "convert";
  bool isChlo = !stablehlo::findFunctionOfCall(name).empty();
  return Edit{name, (isChlo ? "chlo." : "stablehlo.") + mnemonic};
}

static std::optional<Edit> renameMhloAttribute(StringRef token,
                                               StringRef rest) {
  if (token != "#mhlo" && !token.starts_with("#mhlo."))
    return std::nullopt;
  static const llvm::Regex quoted("^#mhlo<\"([a-z_]+ [A-Z]+)\">");
  if (SmallVector<StringRef> groups = match(quoted, rest); !groups.empty())
    return Edit{groups[0], ("#stablehlo<" + groups[1] + ">").str()};
  return Edit{token.take_front(5), "#stablehlo"};
}

/// A comparison's attributes were once strings.
static std::optional<Edit> wrapComparison(StringRef token, StringRef rest) {
  if (token != "comparison_direction" && token != "compare_type")
    return std::nullopt;
  static const llvm::Regex quoted("^[a-z_]+ *= *(\"([A-Z]+)\")");
  SmallVector<StringRef> groups = match(quoted, rest);
  if (groups.empty())
    return std::nullopt;
  StringRef kind = token == "compare_type" ? "comparison_type" : token;
  return Edit{groups[1], ("#stablehlo<" + kind + " " + groups[2] + ">").str()};
}

/// Lists of integers were `dense<[2, 2]> : tensor<2xi64>` until early 2024.
static std::optional<Edit> makeArray(StringRef token, StringRef rest) {
  constexpr StringLiteral lists[] = {
      "base_dilations",   "broadcast_dimensions", "broadcast_sizes",
      "dimensions",       "edge_padding_high",    "edge_padding_low",
      "interior_padding", "limit_indices",        "permutation",
      "slice_sizes",      "start_indices",        "strides",
      "window_dilations", "window_dimensions",    "window_strides"};
  StringRef value = rest.drop_front(token.size()).ltrim();
  if (!value.consume_front("=") || !value.ltrim().starts_with("dense") ||
      !llvm::is_contained(lists, token))
    return std::nullopt;
  static const llvm::Regex dense(
      "^dense<(\\[([-0-9, ]*)]|(-?[0-9]*))> *: *tensor<(([0-9]+)x)?i64>");
  SmallVector<StringRef> groups = match(dense, value.ltrim());
  int64_t count = 1;
  if (groups.empty() ||
      (!groups[5].empty() && groups[5].getAsInteger(10, count)) ||
      count > maxRank)
    return std::nullopt;
  std::string numbers =
      groups[3].empty()
          ? groups[2].str()
          : llvm::join(SmallVector<StringRef>(count, groups[3]), ", ");
  return Edit{groups[0],
              numbers.empty() ? "array<i64>" : "array<i64: " + numbers + ">"};
}

/// torch-mlir declares a seed in every module. An op that used it would be
/// refused by name.
static std::optional<Edit> dropSeed(StringRef token, StringRef rest) {
  if (token != "ml_program.global")
    return std::nullopt;
  static const llvm::Regex seed(
      "^ml_program.global [a-z ]*@global_seed\\(dense<0> : "
      "tensor<i64>\\) : tensor<i64>( loc\\([^()]*\\))?");
  SmallVector<StringRef> groups = match(seed, rest);
  return groups.empty() ? std::nullopt : std::optional(Edit{groups[0], ""});
}

std::unique_ptr<llvm::MemoryBuffer>
pane::adaptMlirText(llvm::MemoryBufferRef file) {
  StringRef text = file.getBuffer();
  bool isMarked = text.consume_front(byteOrderMark);
  std::string adapted;
  const char *copied = text.begin();
  (void)forEachToken(text, [&](StringRef token) {
    if (token.size() == 1 || token.begin() < copied)
      return success();
    for (Rule rule : {packBooleans, renameMhloOp, renameMhloAttribute,
                      wrapComparison, makeArray, dropSeed})
      if (auto edit =
              rule(token, text.drop_front(token.begin() - text.begin()))) {
        adapted.append(copied, edit->old.begin()).append(edit->replacement);
        copied = edit->old.end();
        break;
      }
    return success();
  });
  if (!isMarked && copied == text.begin())
    return nullptr;
  adapted.append(copied, text.end());
  return llvm::MemoryBuffer::getMemBufferCopy(adapted,
                                              file.getBufferIdentifier());
}
