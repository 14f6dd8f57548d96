// One simulated GPU: what the driver calls of both vendors do to it.

#include "Simulator/Device/Gpu.h"

#include <cstring>
#include <numeric>

#include <unistd.h>

using namespace pane::sim;

Gpu::Gpu(int ordinal, std::string chip, Limits limits)
    : ordinal(ordinal), chip(std::move(chip)), limits(limits) {}

Stream &Gpu::findStream(void *handle) {
  constexpr uintptr_t legacy = 1, perThread = 2;
  auto number = reinterpret_cast<uintptr_t>(handle);
  if (number <= legacy)
    return streams.getLegacy();
  if (number == perThread) {
    thread_local std::map<Gpu *, Stream *> own;
    Stream *&stream = own[this];
    if (!stream)
      stream = &streams.create(/*isBlocking=*/true);
    return *stream;
  }
  auto &stream = *static_cast<Stream *>(handle);
  if (&stream.family != &streams)
    throw Error{Code::InvalidHandle, "the stream is not the current device's"};
  return stream;
}

void Gpu::await(const Clock &clock) {
  streams.await(clock);
  for (Pool &pool : pools)
    pool.trim(pool.releaseThreshold);
}

void Gpu::synchronize(Stream &stream) {
  streams.checkWait(stream);
  await(Clock(stream.clock));
}

void Gpu::synchronize() {
  streams.checkUnorderedCall();
  await(streams.getClock());
}

uint64_t Gpu::getTotalBytes() {
  return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

uint64_t Gpu::getFreeBytes() const {
  uint64_t held = unpooledBytes;
  for (const Pool &pool : pools)
    held += pool.reserved;
  return getTotalBytes() - held;
}

static void checkRequest(uint64_t bytes, uint64_t available) {
  if (bytes == 0)
    throw Error{Code::InvalidValue};
  if (bytes > available)
    throw Error{Code::OutOfMemory};
}

uint64_t Gpu::allocate(uint64_t bytes) {
  streams.checkUnorderedCall();
  checkRequest(bytes, getFreeBytes());
  auto allocation = std::make_shared<Allocation>(ordinal, bytes);
  allocation->begin();
  unpooledBytes += bytes;
  blocks[allocation->getAddress()] = {allocation};
  return allocation->getAddress();
}

Gpu &Gpu::findOwner(std::deque<Gpu> &gpus, uint64_t address) {
  for (Gpu &gpu : gpus)
    if (gpu.blocks.contains(address))
      return gpu;
  throwFault("what is freed is no block of device memory", Code::InvalidValue);
}

Gpu::Block Gpu::takeBlock(uint64_t address) {
  auto entry = blocks.extract(address);
  if (!entry)
    throwFault("what is freed is no block of device " + std::to_string(ordinal),
               Code::InvalidValue);
  Block &block = entry.mapped();
  if (!block.isInGraph)
    (block.pool ? block.pool->used : unpooledBytes) -= block.allocation->bytes;
  return block;
}

void Gpu::release(uint64_t address) {
  streams.checkUnorderedCall();
  Block block = takeBlock(address);
  synchronize();
  block.allocation->end();
}

uint64_t Gpu::allocate(uint64_t bytes, Pool &pool, Stream &stream) {
  checkRequest(bytes, getFreeBytes() + pool.reserved - pool.used);
  auto allocation = std::make_shared<Allocation>(ordinal, bytes);
  stream.enqueue({"its allocation",
                  [allocation] {
                    allocation->begin();
                    recordUse(*allocation, {0, allocation->bytes},
                              /*isStore=*/true);
                  },
                  /*isBookkeeping=*/true});
  blocks[allocation->getAddress()] = {allocation, &pool, bool(stream.capture)};
  if (!stream.capture) {
    pool.used += bytes;
    pool.reserved = std::max(pool.reserved, pool.used);
  }
  return allocation->getAddress();
}

void Gpu::release(uint64_t address, Stream &stream) {
  auto known = blocks.find(address);
  if (stream.capture && known != blocks.end() && !known->second.isInGraph)
    throw Error{Code::InvalidValue,
                "a graph frees only what a graph allocates"};
  Block block = takeBlock(address);
  Pool *pool = block.isInGraph ? nullptr : block.pool;
  if (pool)
    pool->beingFreed += block.allocation->bytes;
  stream.enqueue({"freeing a block",
                  [pool, allocation = block.allocation] {
                    if (pool)
                      pool->beingFreed -= allocation->bytes;
                    allocation->end();
                    recordUse(*allocation, {0, allocation->bytes},
                              /*isStore=*/true);
                  },
                  /*isBookkeeping=*/true});
}

uint64_t Gpu::view(uint64_t address, int64_t offset, int64_t bytes) {
  std::string fault = "is misaligned";
  Location location = (address + offset) % widestAccess == 0
                          ? locate(address + offset, bytes, fault)
                          : Location();
  if (!location.allocation)
    throwFault("a temporary of " + std::to_string(bytes) + " bytes " + fault,
               Code::InvalidValue);
  return location.allocation->getView(location.offset, bytes);
}

char *Gpu::touch(const char *work, uint64_t address, int64_t bytes,
                 bool isStore) const {
  std::string fault;
  Location location = locateLive(address, bytes, ordinal, fault);
  if (!location.allocation)
    throwFault(std::string(work) + " of " + std::to_string(bytes) + " bytes " +
                   fault,
               Code::IllegalAddress);
  recordUse(*location.allocation, {location.offset, location.offset + bytes},
            isStore);
  return location.getData();
}

void Gpu::copy(uint64_t to, uint64_t from, uint64_t bytes, Direction direction,
               Stream &stream) {
  if ((direction == Direction::ToHost && isDeviceAddress(to)) ||
      (direction == Direction::ToDevice && isDeviceAddress(from)))
    throwFault("the host's side of a copy is device memory",
               Code::InvalidValue);
  stream.enqueue({"a copy", [=, this] {
                    char *source = direction == Direction::ToDevice
                                       ? reinterpret_cast<char *>(from)
                                       : touch("a copy", from, bytes, false);
                    char *target = direction == Direction::ToHost
                                       ? reinterpret_cast<char *>(to)
                                       : touch("a copy", to, bytes, true);
                    std::memmove(target, source, bytes);
                  }});
}

void Gpu::fill(uint64_t to, uint32_t value, uint64_t width, uint64_t count,
               Stream &stream) {
  stream.enqueue({"a fill", [=, this] {
                    char *target = touch("a fill", to, width * count, true);
                    for (uint64_t element = 0; element < count; ++element)
                      std::memcpy(target + element * width, &value, width);
                  }});
}

void Gpu::checkLimits(const Kernel &kernel, const Dim3 &grid,
                      const Dim3 &block) const {
  auto refuse = [&](const std::string &what, const std::string &limit) {
    throwFault("kernel " + kernel.name + ": " + what + " past the limit of " +
                   limit,
               Code::InvalidValue);
  };
  auto exceeds = [](const Dim3 &extent, const Dim3 &limit) {
    return !std::ranges::equal(extent, limit, [](int64_t size, int64_t most) {
      return size >= 1 && size <= most;
    });
  };
  if (exceeds(block, limits.block) ||
      block[0] * block[1] * block[2] > kernel.mostThreads)
    refuse("block " + format(block) + " is",
           format(limits.block) + " and of " +
               std::to_string(kernel.mostThreads) + " threads");
  Dim3 gridLimit = {INT32_MAX, 65535, 65535};
  if (limits.countsThreads)
    gridLimit[0] = std::min<int64_t>(UINT32_MAX / block[0], INT32_MAX);
  if (exceeds(grid, gridLimit))
    refuse("grid " + format(grid) + " is", format(gridLimit));
  int64_t sharedBytes =
      std::reduce(kernel.sharedArrays.begin(), kernel.sharedArrays.end());
  if (sharedBytes > limits.sharedBytes)
    refuse(std::to_string(sharedBytes) + " bytes of shared memory are",
           std::to_string(limits.sharedBytes));
}

void Gpu::launch(const std::shared_ptr<const Kernel> &kernel, const Dim3 &grid,
                 const Dim3 &block, void **arguments, Stream &stream,
                 const Settings &settings) {
  checkLimits(*kernel, grid, block);
  Launch launch{*kernel, grid, block, {}, ordinal, settings};
  for (const Kernel::Parameter &parameter : kernel->parameters)
    std::memcpy(&launch.arguments.emplace_back(), *arguments++,
                parameter.bytes);
  std::string name = "kernel " + kernel->name;
  stream.enqueue({name, [launch, name, code = std::weak_ptr(kernel)] {
                    if (code.expired())
                      throwFault(name + " runs after its module was unloaded");
                    launch.run();
                  }});
}
