// Reads a program in either syntax, with errors that point into its text.

#include "Dialect/StableHLO/Dialects.h"
#include "Import/Hlo.h"
#include "Import/Passes.h"
#include "Import/Text.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/AsmParser/AsmParserState.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::pane;

namespace {
/// Looks at MLIR text without parsing it. MLIR's parser recurses without a
/// bound, and stops at the first op whose custom syntax it does not know.
class Scanner {
public:
  Scanner(llvm::SourceMgr &sources, MLIRContext *context)
      : sources(sources), context(context) {}

  /// Checks that brackets are closed, and nest within the limit.
  LogicalResult checkBrackets();
  SmallVector<Unsupported> findUnsupported();
  Location locate(const char *place) {
    return locateInText(sources, context, place);
  }

private:
  /// Calls `visit` on each word, string and punctuation mark until it fails.
  LogicalResult forEachToken(function_ref<LogicalResult(StringRef)> visit);
  bool namesUnsupportedOp(StringRef name);

  llvm::SourceMgr &sources;
  MLIRContext *context;
};
} // namespace

static bool isWordCharacter(char c) {
  return llvm::isAlnum(c) || StringRef("_$.%@#!^").contains(c);
}

LogicalResult
Scanner::forEachToken(function_ref<LogicalResult(StringRef)> visit) {
  for (StringRef text = getProgramText(sources);
       !(text = text.ltrim()).empty();) {
    if (text.starts_with("//")) {
      text = text.split('\n').second;
      continue;
    }
    size_t length = text.starts_with("->") || text.starts_with(">=") ? 2 : 1;
    if (text.front() == '"')
      length = getQuotedLength(text);
    else if (isWordCharacter(text.front()))
      length = text.take_while(isWordCharacter).size();
    if (failed(visit(text.take_front(length))))
      return failure();
    text = text.drop_front(length);
  }
  return success();
}

LogicalResult Scanner::checkBrackets() {
  SmallVector<const char *> open;
  StringRef before[2];
  if (failed(forEachToken([&](StringRef token) -> LogicalResult {
        // MLIR's parser crashes on this one.
        if (before[0] == "array" && before[1] == "<" && token == "index")
          return emitError(locate(token.begin()))
                 << "an array attribute cannot hold indices; use i64";
        before[0] = std::exchange(before[1], token);
        if (token.size() != 1)
          return success();
        if (StringRef("([{<").contains(token.front()))
          open.push_back(token.begin());
        else if (StringRef(")]}>").contains(token.front()) && !open.empty())
          open.pop_back();
        if (open.size() <= maxNesting)
          return success();
        return emitError(locate(token.begin()))
               << "brackets nest deeper than the limit of " << maxNesting;
      })))
    return failure();
  if (open.empty())
    return success();
  return emitError(locate(open.back()))
         << "the text ends before this '" << *open.back() << "' is closed";
}

bool Scanner::namesUnsupportedOp(StringRef name) {
  auto [dialect, mnemonic] = name.split('.');
  if (mnemonic.empty() || !llvm::isAlpha(name.front()))
    return false;
  context->getOrLoadDialect(dialect);
  return !isSupportedOp(OperationName(name, context));
}

SmallVector<Unsupported> Scanner::findUnsupported() {
  SmallVector<StringRef> tokens;
  (void)forEachToken([&](StringRef token) {
    tokens.push_back(token);
    return success();
  });
  SmallVector<Unsupported> found;
  for (size_t i = 1; i + 2 < tokens.size(); ++i) {
    StringRef name = tokens[i].trim('"'), before = tokens[i - 1];
    StringRef next = tokens[i + 1];
    // An op follows its results, or starts a line and is no attribute's name.
    bool followsResults =
        before == "=" && i >= 2 &&
        (tokens[i - 2].starts_with("%") ||
         (i >= 4 && tokens[i - 3] == ":" && tokens[i - 4].starts_with("%")));
    bool startsLine =
        StringRef(before.end(), tokens[i].data() - before.end())
            .contains('\n') &&
        (next.starts_with("%") || next.starts_with("@") || next == "(");
    if (!followsResults && !startsLine && before != "applies")
      continue;
    StringRef target = next.starts_with("@") ? next.drop_front() : "";
    if (next == "@")
      target = tokens[i + 2].trim('"');
    if (name == "stablehlo.custom_call" && !target.empty() &&
        stablehlo::classifyCallTarget(target) == stablehlo::CallTarget::Unknown)
      found.push_back({(name + " @" + target).str(), locate(name.begin())});
    else if (namesUnsupportedOp(name))
      found.push_back({name.str(), locate(tokens[i].begin())});
  }
  return found;
}

/// An op with a `loc(...)` gets its place in the text, called from that.
static void locateInText(Scanner &scanner, const AsmParserState &state) {
  auto combine = [&](SMRange range, Location given) -> Location {
    Location text = scanner.locate(range.Start.getPointer());
    return text == given || !given->findInstanceOf<FileLineColLoc>()
               ? text
               : Location(CallSiteLoc::get(text, given));
  };
  for (const AsmParserState::OperationDefinition &op : state.getOpDefs())
    op.op->setLoc(combine(op.loc, op.op->getLoc()));
  for (const AsmParserState::BlockDefinition &block : state.getBlockDefs())
    for (auto [argument, definition] :
         llvm::zip(block.block->getArguments(), block.arguments))
      if (definition.loc.isValid())
        argument.setLoc(combine(definition.loc, argument.getLoc()));
}

static OwningOpRef<ModuleOp> parseMlir(llvm::SourceMgr &sources,
                                       MLIRContext *context) {
  Scanner scanner(sources, context);
  if (failed(scanner.checkBrackets()))
    return nullptr;
  StringRef text = getProgramText(sources);
  Block block;
  AsmParserState state;
  std::vector<Diagnostic> errors;
  LogicalResult parsed = failure();
  {
    ScopedDiagnosticHandler defer(context, [&](Diagnostic &error) {
      errors.push_back(std::move(error));
    });
    parsed = parseAsmSourceFile(
        sources, &block, ParserConfig(context, /*verifyAfterParse=*/false),
        text.contains("loc(") ? &state : nullptr);
  }
  if (failed(parsed)) {
    if (succeeded(reportUnsupported(scanner.findUnsupported())))
      for (Diagnostic &error : errors)
        context->getDiagEngine().emit(std::move(error));
    return nullptr;
  }
  locateInText(scanner, state);
  auto module = detail::constructContainerOpForParserIfNecessary<ModuleOp>(
      &block, context, scanner.locate(text.begin()));
  if (!module || failed(checkSupport(*module)) || failed(verify(*module)))
    return nullptr;
  flattenTuples(*module);
  return module;
}

OwningOpRef<ModuleOp> pane::parseProgram(llvm::SourceMgr &sources,
                                         MLIRContext *context) {
  StringRef text = getProgramText(sources);
  if (isHloText(text))
    return parseHlo(sources, context);
  const llvm::MemoryBuffer *whole =
      sources.getMemoryBuffer(sources.getMainFileID());
  if (text.size() != whole->getBufferSize()) {
    // MLIR's parser reads the main buffer from its first byte.
    auto copy = llvm::MemoryBuffer::getMemBufferCopy(
        text, whole->getBufferIdentifier());
    sources = llvm::SourceMgr();
    sources.AddNewSourceBuffer(std::move(copy), SMLoc());
  }
  return parseMlir(sources, context);
}
