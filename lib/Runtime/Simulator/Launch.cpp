// Runs a kernel's threads as fibers, which meet at barriers and shuffles.

#include "../GPU/Backend.h"
#include "Memory.h"
#include "Runtime/Runtime.h"
#include "Runtime/Simulator.h"
#include "Traffic.h"

#include <boost/context/detail/fcontext.hpp>

#include <algorithm>
#include <numeric>
#include <random>
#include <span>
#include <utility>

using namespace pane;
// Boost's `fiber` unwinds a stack that it abandons, which a kernel cannot do.
namespace fcontext = boost::context::detail;

namespace {

constexpr int64_t mostThreadsInBlock = 1024;

/// Stacks outlive launches, because mapping them costs more than a small one.
class StackPool {
public:
  /// Kernels do not recurse, and only the pages that they use are committed.
  static constexpr size_t stackBytes = size_t{1024} * 1024;

  /// The top of a stack.
  char *take() {
    if (idle.empty()) {
      // Tops that all lie at a page's end would fight over a few cache sets.
      size_t skew = stacks.size() * 320 % 4096;
      stacks.push_back(
          std::make_unique_for_overwrite<char[]>(stackBytes + skew));
      return stacks.back().get() + stackBytes + skew;
    }
    char *top = idle.back();
    idle.pop_back();
    return top;
  }

  void giveBack(char *top) { idle.push_back(top); }

private:
  std::vector<std::unique_ptr<char[]>> stacks;
  std::vector<char *> idle;
};

struct Settings {
  uint64_t seed = 0;
  bool countTraffic = false;
  PaneSimulatorStatistics statistics{};
  StackPool stacks;
};
thread_local Settings settings;

enum class State { Ready, AtBarrier, AtShuffle, Done };

struct Thread {
  uint32_t number = 0;
  std::array<int32_t, 3> position{};
  State state = State::Ready;
  /// Where it waits.
  int32_t site = 0;
  int32_t sent = 0, sourceLane = 0, received = 0;
  /// Null unless it has begun and not ended.
  fcontext::fcontext_t context = nullptr;
  char *stack = nullptr;
};

template <typename Integer>
std::array<Integer, 3> locate(int64_t number, const Extent &extent) {
  return {Integer(number % extent[0]), Integer(number / extent[0] % extent[1]),
          Integer(number / extent[0] / extent[1])};
}

template <typename Integer>
std::string format(const std::array<Integer, 3> &values) {
  return "(" + std::to_string(values[0]) + ", " + std::to_string(values[1]) +
         ", " + std::to_string(values[2]) + ")";
}

int64_t volume(const Extent &extent) {
  return extent[0] * extent[1] * extent[2];
}

/// What the vendor's devices would refuse about a launch, or nothing.
std::string checkLimits(const Extent &grid, const Extent &block,
                        int64_t sharedBytes) {
  bool isCuda = currentKind() == PaneDeviceCudaSim;
  auto exceeds = [](const Extent &extent, const Extent &limit) {
    return !std::ranges::equal(extent, limit, [](int64_t size, int64_t most) {
      return size >= 1 && size <= most;
    });
  };
  Extent blockLimit = {1024, 1024, isCuda ? 64 : 1024};
  if (exceeds(block, blockLimit) || volume(block) > mostThreadsInBlock)
    return "block " + format(block) + " is past the limit of " +
           format(blockLimit) + " and of 1024 threads";
  // AMD's devices count a grid's threads, not its blocks, in 32 bits.
  Extent gridLimit = {
      isCuda ? INT32_MAX : std::min<int64_t>(UINT32_MAX / block[0], INT32_MAX),
      65535, 65535};
  if (exceeds(grid, gridLimit))
    return "grid " + format(grid) + " is past the limit of " +
           format(gridLimit);
  int64_t sharedLimit = (isCuda ? 48 : 64) * 1024;
  if (sharedBytes > sharedLimit)
    return std::to_string(sharedBytes) +
           " bytes of shared memory are past the limit of " +
           std::to_string(sharedLimit);
  return "";
}

class Launch {
public:
  Launch(void (*entry)(void *), void *arguments, const Extent &grid,
         const Extent &block, int32_t warpSize, int64_t sharedBytes)
      : entry(entry), arguments(arguments), grid(grid), block(block),
        warpSize(warpSize), threads(volume(block)), shared(sharedBytes),
        laneOrder(warpSize), warpOrder((volume(block) - 1) / warpSize + 1),
        own(settings), random(own.seed) {
    for (uint32_t number = 0; number < threads.size(); ++number)
      threads[number] = {.number = number,
                         .position = locate<int32_t>(number, block)};
    std::iota(laneOrder.begin(), laneOrder.end(), 0);
    std::iota(warpOrder.begin(), warpOrder.end(), 0);
  }

  ~Launch() {
    for (Thread &thread : threads)
      if (thread.context)
        own.stacks.giveBack(thread.stack);
  }

  /// Returns the first fault, or nothing.
  std::string run() {
    int64_t blocks = volume(grid), number = 0, step = 1;
    // A step that is coprime to their count visits every block once.
    if (own.seed != 0) {
      number = random() % blocks;
      do
        step = random() % blocks + 1;
      while (std::gcd(step, blocks) != 1);
    }
    for (int64_t count = 0; count < blocks; ++count) {
      blockPosition = locate<int32_t>(number, grid);
      if (!runBlock())
        return "block " + format(blockPosition) + ", thread " +
               format(current->position) + ": " + fault;
      number = (number + step) % blocks;
    }
    return "";
  }

  int32_t read(SimRegister which) const {
    if (which == SimRegister::Lane)
      return current->number % warpSize;
    int axis = int(which) % 3;
    return which < SimRegister::BlockX       ? current->position[axis]
           : which < SimRegister::BlockSizeX ? blockPosition[axis]
           : which < SimRegister::GridSizeX  ? block[axis]
                                             : grid[axis];
  }

  void *access(int32_t site, uint64_t address, int32_t bytes, bool isStore,
               bool isShared) {
    char *place = isShared ? shared.resolve(address, bytes, isStore,
                                            current->number, fault)
                           : resolveGlobal(address, bytes, fault);
    if (place && isShared)
      address = shared.offsetOf(place);
    if (!place || (address & (bytes - 1)) != 0)
      abandonAccess(address, bytes, isStore, isShared);
    if (own.countTraffic)
      traffic.record(site,
                     isShared  ? AccessKind::Shared
                     : isStore ? AccessKind::GlobalStore
                               : AccessKind::GlobalLoad,
                     current->number, address, bytes);
    return place;
  }

  void wait(State state, int32_t site) {
    current->state = state;
    current->site = site;
    scheduler = fcontext::jump_fcontext(scheduler, nullptr).fctx;
  }

  int32_t shuffle(int32_t site, SimShuffle mode, int32_t value, int32_t operand,
                  int32_t clamp) {
    int32_t lane = current->number % warpSize, mask = warpSize - 1;
    operand &= mask;
    // PTX keeps a mask of the segment in the second byte of the clamp.
    int32_t segmentMask = clamp >> 8 & mask, first = lane & segmentMask;
    int32_t bound = first | (clamp & mask & ~segmentMask);
    int32_t source = mode == SimShuffle::Up     ? lane - operand
                     : mode == SimShuffle::Down ? lane + operand
                     : mode == SimShuffle::Butterfly
                         ? lane ^ operand
                         : first | (operand & ~segmentMask);
    bool inRange = mode == SimShuffle::Up ? source >= bound : source <= bound;
    current->sent = value;
    current->sourceLane = inRange ? source : lane;
    wait(State::AtShuffle, site);
    return current->received;
  }

private:
  [[gnu::cold]] void abandonAccess(uint64_t address, int32_t bytes,
                                   bool isStore, bool isShared) {
    if (fault.empty())
      fault = "is misaligned by " + std::to_string(address % bytes);
    fault = std::string(isShared ? "a shared " : "a global ") +
            (isStore ? "store" : "load") + " of " + std::to_string(bytes) +
            " bytes " + fault;
    wait(State::Done, 0);
  }

  static void startThread(fcontext::transfer_t transfer) {
    auto &launch = *static_cast<Launch *>(transfer.data);
    launch.scheduler = transfer.fctx;
    launch.entry(launch.arguments);
    launch.wait(State::Done, 0);
  }

  /// Runs a thread until it waits or ends.
  bool resume(Thread &thread) {
    current = &thread;
    if (!thread.context) {
      thread.stack = own.stacks.take();
      thread.context = fcontext::make_fcontext(
          thread.stack, StackPool::stackBytes, startThread);
    }
    thread.context = fcontext::jump_fcontext(thread.context, this).fctx;
    if (thread.state == State::Done) {
      own.stacks.giveBack(thread.stack);
      thread.context = nullptr;
    }
    return fault.empty();
  }

  /// Whether all of `group` wait where `waiter` does.
  bool meet(std::span<Thread> group, const Thread &waiter, const char *place) {
    auto absent = std::ranges::find_if(group, [&](const Thread &thread) {
      return thread.state != waiter.state || thread.site != waiter.site;
    });
    if (absent == group.end())
      return true;
    current = &*absent;
    fault = std::string("it misses a ") + place + " that thread " +
            format(waiter.position) + " waits at";
    return false;
  }

  /// Runs a warp until it reaches a barrier or ends.
  bool runWarp(std::span<Thread> warp) {
    while (true) {
      if (own.seed != 0)
        std::ranges::shuffle(laneOrder, random);
      for (size_t lane : laneOrder)
        if (lane < warp.size() && !resume(warp[lane]))
          return false;
      traffic.flush(own.statistics);

      auto waiter = std::ranges::find(warp, State::AtShuffle, &Thread::state);
      if (waiter == warp.end())
        return true;
      if (!meet(warp, *waiter, "shuffle"))
        return false;
      for (Thread &thread : warp) {
        if (thread.sourceLane >= std::ssize(warp)) {
          current = &thread;
          fault = "a shuffle reads lane " + std::to_string(thread.sourceLane) +
                  ", which has no thread";
          return false;
        }
        thread.received = warp[thread.sourceLane].sent;
      }
    }
  }

  bool runBlock() {
    shared.beginBlock();
    while (true) {
      if (own.seed != 0)
        std::ranges::shuffle(warpOrder, random);
      for (size_t warp : warpOrder) {
        auto rest = std::span(threads).subspan(warp * warpSize);
        if (!runWarp(rest.first(std::min<size_t>(warpSize, rest.size()))))
          return false;
      }
      auto waiter =
          std::ranges::find(threads, State::AtBarrier, &Thread::state);
      if (waiter == threads.end())
        return true;
      if (!meet(threads, *waiter, "barrier"))
        return false;
      shared.passBarrier();
    }
  }

  void (*entry)(void *);
  void *arguments;
  Extent grid, block;
  int32_t warpSize;
  std::vector<Thread> threads;
  SharedMemory shared;
  std::vector<size_t> laneOrder, warpOrder;
  Settings &own;
  std::mt19937_64 random;
  TrafficCounter traffic;
  std::array<int32_t, 3> blockPosition{};
  Thread *current = nullptr;
  fcontext::fcontext_t scheduler = nullptr;
  std::string fault;
};

thread_local Launch *running;

} // namespace

void paneSimulatorConfigure(uint64_t seed, bool countTraffic) {
  settings.seed = seed;
  settings.countTraffic = countTraffic;
}

PaneSimulatorStatistics paneSimulatorTakeStatistics() {
  return std::exchange(settings.statistics, {});
}

void paneSimLaunch(const char *name, void (*entry)(void *), void *arguments,
                   const int64_t *sizes, int32_t warpSize,
                   int64_t sharedBytes) {
  if (!currentDevice())
    return;
  Extent grid = {sizes[0], sizes[1], sizes[2]};
  Extent block = {sizes[3], sizes[4], sizes[5]};
  std::string fault = checkLimits(grid, block, sharedBytes);
  if (fault.empty()) {
    Launch launch(entry, arguments, grid, block, warpSize, sharedBytes);
    running = &launch;
    ++settings.statistics.launches;
    fault = launch.run();
    running = nullptr;
  }
  if (!fault.empty())
    fail(PaneCheckFailed, "kernel " + std::string(name) + ": " + fault);
}

int32_t paneSimRead(SimRegister which) { return running->read(which); }

void *paneSimGlobal(int32_t site, uint64_t address, int32_t bytes,
                    int32_t isStore) {
  return running->access(site, address, bytes, isStore, /*isShared=*/false);
}

void *paneSimShared(int32_t site, uint64_t address, int32_t bytes,
                    int32_t isStore) {
  return running->access(site, address, bytes, isStore, /*isShared=*/true);
}

void paneSimBarrier(int32_t site) { running->wait(State::AtBarrier, site); }

int32_t paneSimShuffle(int32_t site, SimShuffle mode, int32_t value,
                       int32_t operand, int32_t clamp) {
  return running->shuffle(site, mode, value, operand, clamp);
}
