// What the readers of HLO and of MLIR text share.

#include "Import/Text.h"

using namespace mlir;

StringRef pane::getProgramText(llvm::SourceMgr &sources) {
  StringRef text =
      sources.getMemoryBuffer(sources.getMainFileID())->getBuffer();
  text.consume_front(byteOrderMark);
  return text;
}

Location pane::locateInText(llvm::SourceMgr &sources, MLIRContext *context,
                            const char *place) {
  unsigned main = sources.getMainFileID();
  // getLineAndColumn would search the line, and constants make lines long.
  const auto &buffer = sources.getBufferInfo(main);
  unsigned line = buffer.getLineNumber(place);
  return FileLineColLoc::get(
      context, sources.getMemoryBuffer(main)->getBufferIdentifier(), line,
      place - buffer.getPointerForLineNumber(line) + 1);
}

size_t pane::getQuotedLength(StringRef text) {
  size_t end = 1;
  while ((end = text.find_first_of("\"\\\n", end)) < text.size() &&
         text[end] == '\\')
    end += 2;
  return std::min(end, text.size() - 1) + 1;
}
