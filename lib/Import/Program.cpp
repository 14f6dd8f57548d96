// Reads a program in either syntax, with errors that point into its text.

#include "Dialect/StableHLO/Dialects.h"
#include "Import/Hlo.h"
#include "Import/Passes.h"
#include "Import/Text.h"
#include "Scanner.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/AsmParser/AsmParserState.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::pane;

static bool namesUnsupportedOp(MLIRContext *context, StringRef name) {
  auto [dialect, mnemonic] = name.split('.');
  if (mnemonic.empty() || !llvm::isAlpha(name.front()))
    return false;
  context->getOrLoadDialect(dialect);
  return !isSupportedOp(OperationName(name, context));
}

/// Whether the compiler wrote `text` at a later form, which has other ops than
/// a program may. The passes that follow check those.
static bool isLowered(StringRef text) {
  return text.contains("sched.target") || text.contains("sched.window") ||
         text.contains("kernel.signature");
}

/// MLIR's parser stops at the first op whose custom syntax it does not know.
static SmallVector<Unsupported> findUnsupported(llvm::SourceMgr &sources,
                                                MLIRContext *context) {
  auto locate = [&](const char *place) {
    return locateInText(sources, context, place);
  };
  SmallVector<StringRef> tokens;
  (void)forEachToken(getProgramText(sources), [&](StringRef token) {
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
    else if (namesUnsupportedOp(context, name))
      found.push_back({name.str(), locate(tokens[i].begin())});
  }
  return found;
}

/// An op with a `loc(...)` gets its place in the text, called from that.
static void relocate(llvm::SourceMgr &sources, const AsmParserState &state) {
  auto combine = [&](SMRange range, Location given) -> Location {
    Location text =
        locateInText(sources, given.getContext(), range.Start.getPointer());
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

/// Reports the parser's `errors`, unless they are only a symptom.
static void explainFailure(llvm::SourceMgr &sources, MLIRContext *context,
                           MutableArrayRef<Diagnostic> errors) {
  StringRef text = getProgramText(sources);
  auto locate = [&](const char *place) {
    return cast<FileLineColLoc>(locateInText(sources, context, place));
  };
  if (text.contains('\0')) {
    emitError(locate(text.begin()))
        << "a program must be UTF-8 text, but this has zero bytes, as "
           "bytecode, archives and UTF-16 do";
    return;
  }
  bool reachedEnd = llvm::any_of(errors, [&](Diagnostic &error) {
    auto place = dyn_cast<FileLineColLoc>(error.getLocation());
    return place && place.getLine() >= locate(text.rtrim().end()).getLine();
  });
  if (const char *bracket = reachedEnd ? findUnclosedBracket(text) : nullptr)
    emitError(locate(bracket))
        << "the text ends before this '" << *bracket << "' is closed";
  else if (isLowered(text) ||
           succeeded(reportUnsupported(findUnsupported(sources, context))))
    for (Diagnostic &error : errors)
      context->getDiagEngine().emit(std::move(error));
}

static OwningOpRef<ModuleOp> parseMlir(llvm::SourceMgr &sources,
                                       MLIRContext *context) {
  if (failed(checkTextLimits(sources, context)))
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
    explainFailure(sources, context, errors);
    return nullptr;
  }
  relocate(sources, state);
  auto module = detail::constructContainerOpForParserIfNecessary<ModuleOp>(
      &block, context, locateInText(sources, context, text.begin()));
  if (!module || (!isLowered(text) && failed(checkSupport(*module))) ||
      failed(verify(*module)))
    return nullptr;
  flattenTuples(*module);
  return module;
}

OwningOpRef<ModuleOp> pane::parseProgram(llvm::SourceMgr &sources,
                                         MLIRContext *context) {
  if (isHloText(getProgramText(sources)))
    return parseHlo(sources, context);
  if (auto adapted =
          adaptMlirText(*sources.getMemoryBuffer(sources.getMainFileID()))) {
    sources = llvm::SourceMgr();
    sources.AddNewSourceBuffer(std::move(adapted), SMLoc());
  }
  return parseMlir(sources, context);
}
