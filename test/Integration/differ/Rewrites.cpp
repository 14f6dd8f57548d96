// What a user might do to the text of a stage, before it is compiled further.

#include "Rewrites.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Import/Pipeline.h"
#include "Support/Error.h"
#include "Support/Limits.h"
#include "Target/Registration.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Transforms/Passes.h"

#include <random>

using namespace mlir;
using namespace mlir::pane;
using sched::Method;

namespace {

/// Draws schedules freely, and leaves it to the verifier to tell the valid
/// ones.
class Scheduler {
public:
  Scheduler(uint64_t seed, unsigned shrinkage)
      : random(seed), shrinkage(shrinkage) {}

  void reschedule(sched::WindowOp window) {
    // A window over all of an unknown axis has one schedule.
    if (llvm::any_of(window.getAxes(), [](const WindowAxis &axis) {
          return axis.size >= maxExtent;
        }))
      return;
    constexpr int attempts = 200;
    ScopedDiagnosticHandler silence(window.getContext(), [](Diagnostic &) {});
    sched::ScheduleAttr original = window.getScheduleAttr();
    for (int attempt = 0; attempt < attempts; ++attempt) {
      sched::ScheduleAttr schedule = draw(window);
      window.setScheduleAttr(schedule);
      if (schedule && succeeded(window.verify()))
        return;
    }
    window.setScheduleAttr(original);
  }

  void retile(sched::ScatterOp scatter) {
    if (!scatter.getTile())
      return;
    SmallVector<int64_t> tile(*scatter.getTile());
    for (int64_t &size : tile)
      size = between(1, std::max<int64_t>(
                            std::min<int64_t>(size + 2, 64) >> shrinkage, 1));
    scatter.setTile(tile);
  }

private:
  int64_t between(int64_t least, int64_t most) {
    return least + static_cast<int64_t>(random() % (most - least + 1));
  }
  bool oneIn(int64_t count) { return between(1, count) == 1; }

  sched::StepAttr drawStep(sched::WindowOp window, SmallVector<int64_t> &axes) {
    // A long direct step is valid, but slow to compile.
    constexpr int64_t mostDirect = 40;
    SmallVector<int64_t> along = {axes.pop_back_val()}, levels;
    int64_t size = window.getAxes()[along[0]].size, byVanHerk = 0;
    auto method = static_cast<Method>(between(size > mostDirect, 4));
    while (method == Method::Direct && !axes.empty() && oneIn(2))
      along.push_back(axes.pop_back_val());
    llvm::sort(along);
    if (method == Method::Doubling && !oneIn(4))
      for (int64_t level = 1; level < size;) {
        bool isLong =
            level > 1 && byVanHerk == 0 && 2 * level <= size && oneIn(3);
        level = isLong ? level * between(2, size / level)
                       : std::min(between(level + 1, 6 * level), size);
        levels.push_back(level);
        byVanHerk = isLong ? level : byVanHerk;
      }
    return sched::StepAttr::getChecked(
        [&] { return window.emitError(); }, window.getContext(), method,
        ArrayRef(along), ArrayRef(levels), byVanHerk);
  }

  sched::ScheduleAttr draw(sched::WindowOp window) {
    SmallVector<int64_t> axes = getActiveAxes(window.getAxes()), tile;
    if (window.getCommutative())
      llvm::shuffle(axes.begin(), axes.end(), random);
    SmallVector<sched::StepAttr> steps;
    while (!axes.empty())
      if (!steps.emplace_back(drawStep(window, axes)))
        return nullptr;
    constexpr int64_t typicalExtent = 70;
    auto shape = llvm::to_vector(window.getResultShape());
    llvm::replace(shape, ShapedType::kDynamic, typicalExtent);
    int64_t chunk = 0;
    if (steps[0].getMethod() == Method::Scan && !oneIn(4))
      chunk = between(1, shape[steps[0].getAxes()[0]] + 1);
    if (steps[0].isTiled() && !oneIn(8))
      for (int64_t whole : shape) {
        // Tiny tiles would compute a wide halo again and again.
        int64_t size =
            oneIn(3) ? whole : between(llvm::divideCeil(whole, 8), whole);
        tile.push_back(std::max<int64_t>(size >> between(0, shrinkage), 1));
      }
    bool isStaged = !tile.empty() && oneIn(2),
         byRows = !tile.empty() && steps.size() > 1 && oneIn(2);
    return sched::ScheduleAttr::getChecked(
        [&] { return window.emitError(); }, window.getContext(),
        ArrayRef(steps), ArrayRef(tile), isStaged, byRows, chunk);
  }

  std::mt19937_64 random;
  unsigned shrinkage;
};

} // namespace

llvm::Expected<std::string> Rewrites::apply(StringRef text) const {
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  std::string result;
  llvm::raw_string_ostream out(result);
  ScopedDiagnosticHandler handler(
      &context, [&](Diagnostic &diagnostic) { out << diagnostic << "\n"; });
  PassManager passes(&context, ModuleOp::getOperationName());
  if (imports)
    buildImportPipeline(passes);
  if (canonicalizes) {
    passes.addPass(createCanonicalizerPass());
    passes.addPass(createCSEPass());
  }
  auto module = parseSourceString<ModuleOp>(text, &context);
  if (!module || failed(passes.run(*module)))
    return badInput(result);
  if (scheduleSeed) {
    Scheduler scheduler(*scheduleSeed, shrinkage);
    module->walk([&](sched::WindowOp window) { scheduler.reschedule(window); });
    module->walk([&](sched::ScatterOp scatter) { scheduler.retile(scatter); });
  }
  module->print(out);
  return result;
}
