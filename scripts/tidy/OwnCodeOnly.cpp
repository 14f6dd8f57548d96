// A plugin that keeps clang-tidy out of system headers. It reports nothing
// there anyway, but the first check that asks for a node's parent would walk
// all of MLIR's headers, which takes longer than the rest of the run.

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

using namespace clang;

namespace {

struct NarrowScope : ASTConsumer {
  void HandleTranslationUnit(ASTContext &context) override {
    std::vector<Decl *> own;
    for (Decl *declaration : context.getTranslationUnitDecl()->decls())
      if (SourceLocation place = declaration->getLocation();
          place.isValid() &&
          !context.getSourceManager().isInSystemHeader(place))
        own.push_back(declaration);
    context.setTraversalScope(own);
  }
};

struct OwnCodeOnly : PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return std::make_unique<NarrowScope>();
  }
  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

FrontendPluginRegistry::Add<OwnCodeOnly> registration("own-code-only", "");

} // namespace
