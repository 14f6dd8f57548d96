// The kernel that computes a window tile by tile. For a 2-D window with the
// schedule [<van_herk [0]>, <doubling [1] levels [4, 15]>], staged:
//
//   kernel.launch tiled
//     stage: input and halo -> table A     buildFromInput
//     stage: identity -> A's margins       fillMargins
//     stage: columns of A -> table B       buildVanHerk
//     stage: 4 taps of B -> A again        buildDoubling, level 4
//     stage: 4 taps of A -> the results    buildDoubling, level 15
//
// `box` is the part of the current table that holds real elements. With
// by_rows, the steps on either side of the outermost one run in a loop over
// rows, in which that box is one row high.
//
// Indices here count from the tile's first result, or along an axis that is not
// yet reduced, from the first position of that result's window.

#include "Dialect/Pane/Utils/Starts.h"
#include "Kernels.h"
#include "VanHerk.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::pane;

namespace {

class TileBuilder {
public:
  TileBuilder(ImplicitLocOpBuilder &b, const Chain &chain,
              sched::TargetAttr target, Output &output)
      : b(b), chain(chain), target(target), tile(chain.schedule.getTile()),
        output(output) {}

  void build(ValueRange tileIndex) {
    locate(tileIndex);
    ArrayRef<Chain::Step> steps = chain.steps;
    if (!chain.schedule.getByRows())
      return buildFromInput(steps);

    size_t columns = chain.getOutermostStep();
    size_t d = steps[columns].axes.front();
    if (columns == 0) {
      buildFromInput(steps.take_front());
    } else {
      allRows = Rows{d, box[d]};
      forEachRow(d, [&] { buildFromInput(steps.take_front(columns)); });
      buildStep(steps[columns]);
    }
    if (isLastStep)
      return;
    sharedSlot = current->slot;
    forEachRow(d, [&] {
      for (const Chain::Step &step : steps.drop_front(columns + 1))
        buildStep(step);
    });
  }

private:
  void forEachRow(size_t d, function_ref<void()> body) {
    Interval rows = box[d];
    buildFor(b, rows.begin, rows.end, [&](Index row) {
      box[d] = {row, row + 1, 1};
      body();
    });
    box[d] = rows;
  }

  void buildFromInput(ArrayRef<Chain::Step> steps) {
    if (chain.schedule.getStaged() ||
        chain.steps.front().method == sched::Method::Doubling) {
      // Each of a block's threads copies an aligned vector to an aligned place.
      current = target.hasSerialTiles()
                    ? allocate(box)
                    : scratch.allocate(box, chain.axes.back().low);
      stage(box, [&](ValueRange at) {
        scratch.store(*current, at,
                      chain.read(b, addOffsets(b, at, inputOrigin)));
      });
    }
    for (const Chain::Step &step : steps) {
      gathersRows = allRows && &step == &steps.back();
      buildStep(step);
    }
    gathersRows = false;
  }

  void buildStep(const Chain::Step &step) {
    Reader source = [&](ValueRange at) {
      return chain.readPadded(b, addOffsets(b, at, inputOrigin),
                              target.lanesCanDiverge());
    };
    // Doubling reads the table itself, and needs only its margins filled.
    if (current)
      source = padTable(step);
    isLastStep = &step == &chain.steps.back();
    if (step.method == sched::Method::Direct)
      buildDirect(step, source);
    else if (step.method == sched::Method::Doubling)
      buildDoubling(step);
    else
      buildVanHerk(step, source);
  }

  void locate(ValueRange tileIndex) {
    for (auto [d, axis] : llvm::enumerate(chain.axes)) {
      Size whole = chain.resultSizes[d];
      Index origin =
          whole == tile[d] ? Index(b, 0) : Index(b, tileIndex[d]) * tile[d];
      Index count = whole.isStatic() && whole.getNumber() % tile[d] == 0
                        ? Index(b, tile[d])
                        : (Index(b, whole) - origin).min(tile[d]);
      resultOrigin.push_back(origin);
      results.push_back({Index(b, 0), count, tile[d]});

      Index first = origin * axis.stride - axis.low;
      Index length = (count - 1) * axis.stride + axis.getSpan();
      Index begin(b, 0), end = length;
      if (chain.getPadding(d).before)
        begin = (begin - first).max(0).min(length);
      if (chain.getPadding(d).after)
        end = (Index(b, chain.inputSizes[d]) - first).min(length).max(begin);
      inputOrigin.push_back(first);
      paddedEnds.push_back(length);
      box.push_back({begin, end, axis.getReach(tile[d])});
    }
  }

  void stage(const Box &domain, function_ref<void(ValueRange)> body) {
    SmallVector<kernel::Extent> extents;
    for (const Interval &interval : domain) {
      Value size = Index(b, interval.end) - interval.begin;
      std::optional<int64_t> known = getConstantIntValue(size);
      if (known && *known <= 0)
        return;
      extents.emplace_back(size, known.value_or(interval.size));
    }
    kernel::buildStage(b, extents, [&](ValueRange at) {
      body(addOffsets(
          b, at, llvm::map_to_vector(domain, std::mem_fn(&Interval::begin))));
    }).setRepeatable(true);
  }

  /// Between tables, constant bounds are worth computing some unused states.
  /// The reducer then runs on unwritten scratch, so it must end on any bits.
  /// Along a `?`, much of a tile may be unused.
  Box widen(Box domain) {
    for (auto [d, interval] : llvm::enumerate(domain))
      if (interval.size > 1 && !(getConstantIntValue(interval.begin) &&
                                 getConstantIntValue(interval.end)))
        interval = {Index(b, 0),
                    isKnown(d) ? Value(Index(b, interval.size)) : interval.end,
                    interval.size};
    return domain;
  }

  bool isKnown(size_t d) const { return chain.inputSizes[d].isStatic(); }

  Table allocate(const Box &shape) {
    return scratch.allocate(
        shape, target.hasSerialTiles()
                   ? getConstantIntValue(shape.back().begin).value_or(0)
                   : 0);
  }

  void release(const std::optional<Table> &table) {
    if (table && table->slot != sharedSlot)
      scratch.release(*table);
  }

  /// A reader of the current table, with the padding that `step` needs.
  Reader padTable(const Chain::Step &step) {
    Reader table = scratch.getReader(*current);
    size_t d = step.axes.front();
    if (!target.hasCache() || step.method != sched::Method::VanHerk ||
        isLaneAxis(chain.resultShape, d) || !chain.canRepeatEdge(d)) {
      fillMargins(step);
      return table;
    }
    // Margins of whole rows would take much of the cache.
    return [this, table, d, real = box[d]](ValueRange at) {
      Index index = Index(b, at[d]).max(real.begin);
      return table(with(at, d, index.min(Index(b, real.end) - 1)));
    };
  }

  /// Fills the padding of the axes that `step` reduces.
  void fillMargins(const Chain::Step &step) {
    for (size_t d : step.axes) {
      const WindowAxis &axis = chain.axes[d];
      Interval real = box[d];
      int64_t overhang = isKnown(d) ? axis.getReach(chain.resultShape[d]) -
                                          axis.low - chain.inputShape[d]
                                    : axis.high;
      auto fill = [&](Interval margin, Value edge) {
        box[d] = {margin.begin, margin.end, std::min(margin.size, real.size)};
        if (margin.size > 0)
          stage(box, [&](ValueRange at) {
            scratch.store(*current, at,
                          chain.hasConstants()
                              ? scratch.getReader(*current)(with(at, d, edge))
                              : chain.identity);
          });
      };
      fill({Index(b, 0), real.begin, axis.low}, real.begin);
      fill({real.end, paddedEnds[d], overhang}, Index(b, real.end) - 1);
      box[d] = {Index(b, 0), paddedEnds[d], real.size};
    }
  }

  /// Reduces the axes of `step` in the box, and runs `body` with the place for
  /// its results: a new table, or after the last step the output.
  void produce(const Chain::Step &step,
               function_ref<void(const Box &, const Writer &)> body) {
    for (size_t d : step.axes)
      box[d] = results[d];
    if (isLastStep)
      return body(box, [&](ValueRange at, ValueRange state) {
        output.store(addOffsets(b, at, resultOrigin), state);
      });
    Box shape = box;
    if (gathersRows)
      shape[allRows->axis] = allRows->interval;
    // The rows so far must outlive the tables of the next row.
    next = gathersRows ? scratch.allocateApart(shape) : allocate(shape);
    body(current ? widen(box) : box, [&](ValueRange at, ValueRange state) {
      scratch.store(*next, at, state);
    });
    release(std::exchange(current, next));
  }

  void buildDirect(const Chain::Step &step, const Reader &source) {
    produce(step, [&](const Box &domain, const Writer &write) {
      stage(domain, [&](ValueRange at) {
        write(at,
              chain.foldDirect(b, step, source, chain.getStart(b, step, at)));
      });
    });
  }

  void buildDoubling(const Chain::Step &step) {
    size_t d = step.axes.front();
    ArrayRef<Level> levels = step.levels;
    std::optional<Table> kept;
    Reader elements = scratch.getReader(*current);
    bool keepsElements = needsElements(levels);
    auto fold = [&](const Level &level, ValueRange at) {
      return chain.foldLevel(b, level, d, scratch.getReader(*current), elements,
                             at);
    };
    // Van Herk's method takes whole vectors, so its last one may pass a table's
    // end.
    int64_t dilation = chain.axes[d].windowDilation, slack = 0;
    for (const Level &level : levels)
      slack = std::max(slack, level.vanHerkPiece * dilation);
    for (const Level &level : levels.drop_back()) {
      Box domain = widen(box);
      int64_t lost = (level.length - 1) * dilation, size = box[d].size - lost;
      Index starts = isKnown(d) ? Index(b, size) : Index(b, box[d].end) - lost;
      domain[d] = {Index(b, 0), starts, size + slack};
      Table table = allocate(domain);
      if (level.vanHerkPiece)
        runVanHerkInLanes(domain, d, starts, level, table);
      else
        stage(domain, [&](ValueRange at) {
          scratch.store(table, at, fold(level, at));
        });
      if (keepsElements && !kept)
        kept = current;
      else
        release(current);
      current = table;
    }
    produce(step, [&](const Box &domain, const Writer &write) {
      stage(domain, [&](ValueRange at) {
        write(at, fold(levels.back(), chain.getStart(b, step, at)));
      });
    });
    release(kept);
  }

  /// Van Herk's method from the current table to the first `starts` places of
  /// `table`. The positions within one piece are the lanes.
  void runVanHerkInLanes(Box domain, size_t d, Index starts, const Level &level,
                         const Table &table) {
    for (size_t outer : llvm::seq(d))
      if (Interval rows = domain[outer]; rows.size > 1) {
        buildFor(b, rows.begin, rows.end, [&](Index row) {
          domain[outer] = {row, row + 1, 1};
          runVanHerkInLanes(domain, d, starts, level, table);
        });
        return;
      }
    int64_t block = level.length / level.vanHerkPiece - 1;
    int64_t gap = level.vanHerkPiece * chain.axes[d].windowDilation;
    Index vectors = starts.ceilDiv(gap), blocks = vectors / block;
    domain[d] = {Index(b, 0), Index(b, gap), gap};
    VanHerkBlock vanHerk{b,     chain, scratch, scratch.getReader(*current),
                         table, block};
    auto runBlock = [&](Index first, Index count) {
      stage(domain, [&](ValueRange at) {
        auto locate = [&](Index j) {
          return with(at, d, (j + first) * gap + at[d]);
        };
        vanHerk.build(locate, count, [&](ValueRange start, ValueRange folded) {
          scratch.store(table, start, folded);
        });
      });
    };
    if (blocks.toSize() != 0)
      buildFor(b, Index(b, 0), blocks,
               [&](Index i) { runBlock(i * block, Index(b, block)); });
    if (Index rest = vectors % block; rest.toSize() != 0)
      buildIf(b, rest.isAtLeast(1), [&] { runBlock(blocks * block, rest); });
  }

  void buildVanHerk(const Chain::Step &step, const Reader &source) {
    size_t d = step.axes.front();
    const WindowAxis &axis = chain.axes[d];
    int64_t block = axis.size - 1, gap = axis.windowDilation;
    produce(step, [&](Box domain, const Writer &write) {
      // Suffixes are kept for every start, also those that a stride skips.
      Index starts = (Index(b, domain[d].end) - 1) * axis.stride + 1;
      int64_t mostStarts = (tile[d] - 1) * axis.stride + 1;
      domain[d].size = mostStarts;
      bool inPlace = !isLastStep && axis.stride == 1;
      Table suffixes = inPlace ? *next : allocate(domain);
      VanHerkBlock vanHerk{b, chain, scratch, source, suffixes, block};
      int64_t lines = std::min(gap, mostStarts);
      domain[d] = {Index(b, 0), starts.ceilDiv(block * gap) * lines,
                   llvm::divideCeilSigned(mostStarts, block * gap) * lines};
      stage(domain, [&](ValueRange at) {
        Index item(b, at[d]);
        Index first = item / lines * (block * gap) + item % lines;
        Index count = (starts - first).max(0).ceilDiv(gap).min(block);
        auto locate = [&](Index j) { return with(at, d, j * gap + first); };
        auto runLine = [&] {
          vanHerk.build(locate, count,
                        [&](ValueRange start, ValueRange folded) {
                          Index position(b, start[d]);
                          buildIf(b, (position % axis.stride).equals(0), [&] {
                            write(with(at, d, position / axis.stride), folded);
                          });
                        });
        };
        if (lines == 1)
          return runLine();
        buildIf(b, count.isAtLeast(1), runLine);
      });
      if (!inPlace)
        release(suffixes);
    });
  }

  struct Rows {
    size_t axis;
    Interval interval;
  };

  ImplicitLocOpBuilder &b;
  const Chain &chain;
  sched::TargetAttr target;
  ArrayRef<int64_t> tile;
  Output &output;
  Scratch scratch{b, chain, target};

  Values inputOrigin, resultOrigin, paddedEnds;
  /// What the next step reads, and what is left after the last.
  Box box, results;
  /// The table that the next step reads, if it does not read the input.
  std::optional<Table> current, next;
  /// The slot that all rows read.
  std::optional<size_t> sharedSlot;
  bool isLastStep = false;
  /// The rows that the leading steps take one by one, and whether the step that
  /// is being built is the one that collects them.
  std::optional<Rows> allRows;
  bool gathersRows = false;
};

} // namespace

kernel::LaunchOp pane::buildTiles(ImplicitLocOpBuilder &b, const Chain &chain,
                                  sched::TargetAttr target, Output &output) {
  Sizes counts;
  for (auto [whole, size] :
       llvm::zip_equal(chain.resultSizes, chain.schedule.getTile()))
    counts.push_back(Index(b, whole).ceilDiv(size).toSize());
  kernel::LaunchOp launch = kernel::buildLaunch(b, counts, [&](ValueRange at) {
    TileBuilder(b, chain, target, output).build(at);
  });
  launch.setTiled(true);
  return launch;
}
