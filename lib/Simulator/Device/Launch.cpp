// Runs a kernel's threads as fibers, which meet at barriers and shuffles.

#include "Simulator/Device/Launch.h"
#include "Simulator/Device/Accesses.h"
#include "Simulator/Device/Error.h"

#include <boost/context/detail/fcontext.hpp>

#include <algorithm>
#include <bit>
#include <cfenv>
#include <numeric>
#include <random>
#include <span>
#include <utility>

using namespace pane;
using namespace pane::sim;
// Boost's `fiber` unwinds a stack that it abandons, which a kernel cannot do.
namespace fcontext = boost::context::detail;

namespace {

/// Stacks outlive launches, because mapping them costs more than a small one.
class StackPool {
public:
  /// Kernels do not recurse, and only the pages that they use are committed.
  static constexpr size_t stackBytes = size_t{1024} * 1024;

  /// The top of a stack.
  char *take() {
    if (idle.empty()) {
      // Tops that all lie at a page's end would fight over a few cache sets.
      // An odd number of 64-byte lines visits every set.
      constexpr size_t stepBytes = size_t{5} * 64, pageBytes = 4096;
      size_t skew = stacks.size() * stepBytes % pageBytes;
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

/// Never destroyed, because a program's destructor may still run kernels.
StackPool &getStacks() {
  static auto &stacks = *new StackPool;
  return stacks;
}

enum class State { Ready, AtBarrier, AtShuffle, Done };

struct Thread {
  uint32_t number = 0;
  Dim3 position{};
  State state = State::Ready;
  /// Where it waits.
  int32_t site = 0;
  uint32_t sent = 0, received = 0;
  int32_t sourceLane = 0;
  /// Null unless it has begun and not ended.
  fcontext::fcontext_t context = nullptr;
  char *stack = nullptr;
};

Dim3 findPosition(int64_t number, const Dim3 &extent) {
  return {number % extent[0], number / extent[0] % extent[1],
          number / extent[0] / extent[1]};
}

int64_t volume(const Dim3 &extent) { return extent[0] * extent[1] * extent[2]; }

class Scheduler {
public:
  explicit Scheduler(const Launch &launch)
      : launch(launch), grid(launch.grid), block(launch.block),
        warpSize(launch.kernel.warpSize), seed(launch.settings.seed),
        threads(volume(block)), memory(launch), laneOrder(warpSize),
        warpOrder((volume(block) - 1) / warpSize + 1), random(seed) {
    for (uint32_t number = 0; number < threads.size(); ++number)
      threads[number] = {.number = number,
                         .position = findPosition(number, block)};
    std::iota(laneOrder.begin(), laneOrder.end(), 0);
    std::iota(warpOrder.begin(), warpOrder.end(), 0);
  }

  ~Scheduler() {
    for (Thread &thread : threads)
      if (thread.context)
        stacks.giveBack(thread.stack);
  }

  void run() {
    int64_t blocks = volume(grid), number = 0, step = 1;
    // A step that is coprime to their count visits every block once.
    if (seed != 0) {
      number = random() % blocks;
      do
        step = random() % blocks + 1;
      while (std::gcd(step, blocks) != 1);
    }
    for (int64_t count = 0; count < blocks; ++count) {
      blockPosition = findPosition(number, grid);
      if (!runBlock())
        throwFault("kernel " + launch.kernel.name + ": block " +
                       format(blockPosition) + ", thread " +
                       format(current->position) + ": " + fault,
                   faultCode);
      number = (number + step) % blocks;
    }
    memory.recordUses();
  }

  int32_t read(Register which) const {
    if (which == Register::Lane)
      return current->number % warpSize;
    int axis = int(which) % 3;
    return which < Register::BlockX       ? current->position[axis]
           : which < Register::BlockSizeX ? blockPosition[axis]
           : which < Register::GridSizeX  ? block[axis]
                                          : grid[axis];
  }

  void *access(const Access &access, uint64_t address) {
    std::span stack(current->stack - StackPool::stackBytes, current->stack);
    char *place =
        memory.resolve(access, address, current->number, stack, fault);
    if (!place) {
      faultCode = Code::IllegalAddress;
      wait(State::Done, 0);
    }
    return place;
  }

  void abandon(const char *reason) {
    fault = reason;
    wait(State::Done, 0);
  }

  void wait(State state, int32_t site) {
    current->state = state;
    current->site = site;
    scheduler = fcontext::jump_fcontext(scheduler, nullptr).fctx;
  }

  uint64_t shuffle(int32_t site, Shuffle mode, uint32_t value, int32_t operand,
                   int32_t clamp, uint64_t members) {
    if (std::countr_one(members) < warpSize)
      abandon("a shuffle of part of a warp is not modelled");
    int32_t lane = current->number % warpSize, mask = warpSize - 1;
    operand &= mask;
    // PTX keeps a mask of the segment in the second byte of the clamp.
    int32_t segmentMask = clamp >> 8 & mask, first = lane & segmentMask;
    int32_t bound = first | (clamp & mask & ~segmentMask);
    int32_t source = mode == Shuffle::Up     ? lane - operand
                     : mode == Shuffle::Down ? lane + operand
                     : mode == Shuffle::Butterfly
                         ? lane ^ operand
                         : first | (operand & ~segmentMask);
    bool inRange = mode == Shuffle::Up ? source >= bound : source <= bound;
    current->sent = value;
    current->sourceLane = inRange ? source : lane;
    wait(State::AtShuffle, site);
    return uint64_t{inRange} << 32 | current->received;
  }

private:
  static void startThread(fcontext::transfer_t transfer) {
    auto &self = *static_cast<Scheduler *>(transfer.data);
    self.scheduler = transfer.fctx;
    self.launch.kernel.entry(self.launch.arguments.data());
    self.wait(State::Done, 0);
  }

  /// Runs a thread until it waits or ends.
  bool resume(Thread &thread) {
    current = &thread;
    if (!thread.context) {
      thread.stack = stacks.take();
      thread.context = fcontext::make_fcontext(
          thread.stack, StackPool::stackBytes, startThread);
    }
    thread.context = fcontext::jump_fcontext(thread.context, this).fctx;
    if (thread.state == State::Done) {
      stacks.giveBack(thread.stack);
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
      if (seed != 0)
        std::ranges::shuffle(laneOrder, random);
      for (size_t lane : laneOrder)
        if (lane < warp.size() && !resume(warp[lane]))
          return false;
      memory.endStretch();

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
    memory.beginBlock();
    while (true) {
      if (seed != 0)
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
      memory.passBarrier();
    }
  }

  const Launch &launch;
  Dim3 grid, block;
  int32_t warpSize;
  uint64_t seed;
  StackPool &stacks = getStacks();
  std::vector<Thread> threads;
  KernelMemory memory;
  std::vector<size_t> laneOrder, warpOrder;
  std::mt19937_64 random;
  Dim3 blockPosition{};
  Thread *current = nullptr;
  fcontext::fcontext_t scheduler = nullptr;
  std::string fault;
  Code faultCode = Code::LaunchFailed;
};

/// A kernel runs on whichever host thread waits for it, and that one may flush
/// subnormals.
class DefaultFloatMode {
public:
  DefaultFloatMode() {
    std::fegetenv(&saved);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatMode() { std::fesetenv(&saved); }

private:
  std::fenv_t saved;
};

/// The driver serves one call at a time, so one kernel runs at a time.
Scheduler *running;

} // namespace

std::string sim::format(const Dim3 &extent) {
  return "(" + std::to_string(extent[0]) + ", " + std::to_string(extent[1]) +
         ", " + std::to_string(extent[2]) + ")";
}

void Launch::run() const {
  DefaultFloatMode exact;
  auto scheduler = std::make_unique<Scheduler>(*this);
  running = scheduler.get();
  ++settings.statistics->launches;
  scheduler->run();
}

int32_t thread::read(Register which) { return running->read(which); }

void *thread::access(const Access *access, uint64_t address) {
  return running->access(*access, address);
}

void thread::barrier(int32_t site) { running->wait(State::AtBarrier, site); }

uint64_t thread::shuffle(int32_t site, Shuffle mode, uint32_t value,
                         int32_t operand, int32_t clamp, uint64_t members) {
  return running->shuffle(site, mode, value, operand, clamp, members);
}

void thread::trap() { running->abandon("it traps"); }
