// The memory that a running kernel sees, and the checks on each access.

#include "Simulator/Device/Accesses.h"
#include "Simulator/Device/Streams.h"

using namespace pane::sim;

static bool holds(std::span<const char> memory, uint64_t address,
                  uint64_t bytes) {
  uint64_t offset = address - reinterpret_cast<uint64_t>(memory.data());
  return offset < memory.size() && bytes <= memory.size() - offset;
}

[[gnu::cold]] static void nameAccess(const Access &access, Space space,
                                     std::string &fault) {
  fault = std::string(space == Space::Shared  ? "a shared "
                      : space == Space::Local ? "a local "
                                              : "a global ") +
          (access.isStore ? "store" : "load") + " of " +
          std::to_string(access.bytes) + " bytes " + fault;
}

[[gnu::cold]] static char *placeRace(int64_t offset, std::string &fault) {
  fault = "at offset " + std::to_string(offset) + " " + fault;
  return nullptr;
}

KernelMemory::KernelMemory(const Launch &launch) : launch(launch) {
  for (int64_t bytes : launch.kernel.sharedArrays) {
    int64_t offset =
        (std::ssize(shared) + widestAccess - 1) / widestAccess * widestAccess;
    sharedArrays.push_back({offset, bytes});
    shared.resize(offset + bytes);
  }
  sharedRaces.emplace(std::ssize(shared));
  // Loads of other allocations cannot race, so they need no record.
  std::string ignored;
  for (size_t i = 0; i < launch.arguments.size(); ++i)
    if (launch.kernel.parameters[i].isStoredTo)
      if (Allocation *allocation =
              locate(launch.arguments[i], 0, ignored).allocation)
        touch(*allocation, /*isStoredTo=*/true);
}

KernelMemory::~KernelMemory() {
  for (Allocation *allocation : touched) {
    allocation->loaded = allocation->stored = {};
    allocation->races.reset();
  }
}

void KernelMemory::touch(Allocation &allocation, bool isStoredTo) {
  if (std::ranges::find(touched, &allocation) == touched.end())
    touched.push_back(&allocation);
  if (isStoredTo && !allocation.races)
    allocation.races = std::make_unique<RaceDetector>(allocation.bytes);
}

void KernelMemory::beginBlock() {
  std::ranges::fill(shared, poison);
  now.blockStart = ++now.interval;
}

void KernelMemory::recordUses() const {
  for (Allocation *allocation : touched) {
    recordUse(*allocation, allocation->loaded, /*isStore=*/false);
    recordUse(*allocation, allocation->stored, /*isStore=*/true);
  }
}

char *KernelMemory::resolve(const Access &access, uint64_t address,
                            uint32_t thread, std::span<const char> stack,
                            std::string &fault) {
  now.thread = thread;
  Space space = access.space;
  if (space != Space::Shared && !isDeviceAddress(address)) {
    auto holdsAccess = [&](std::span<const char> memory) {
      return holds(memory, address, access.bytes);
    };
    if ((space != Space::Global && holdsAccess(stack)) ||
        (!access.isStore &&
         std::ranges::any_of(launch.kernel.tables, holdsAccess)))
      return reinterpret_cast<char *>(address);
    if (space == Space::Generic &&
        address >> sharedSpacingBits < sharedArrays.size())
      space = Space::Shared;
  }

  char *place = nullptr;
  if (uint64_t excess = address & (access.alignment - 1))
    fault = "is misaligned by " + std::to_string(excess);
  else if (space == Space::Local)
    fault = "is outside the thread's stack";
  else if (space == Space::Shared)
    place = resolveShared(access, address, fault);
  else
    place = resolveGlobal(access, address, fault);
  if (!place)
    nameAccess(access, space, fault);
  return place;
}

char *KernelMemory::resolveGlobal(const Access &access, uint64_t address,
                                  std::string &fault) {
  Location location = locateLive(address, access.bytes, launch.device, fault);
  Allocation *allocation = location.allocation;
  if (!allocation)
    return nullptr;
  Span &span = access.isStore ? allocation->stored : allocation->loaded;
  if (span.isEmpty())
    touch(*allocation, access.isStore);
  span.include(location.offset, access.bytes);
  if (allocation->races &&
      !allocation->races->record(access, location.offset, now, fault))
    return placeRace(location.offset, fault);
  if (launch.settings.countTraffic)
    traffic.record(access, /*isShared=*/false, now.thread, address);
  return location.getData();
}

char *KernelMemory::resolveShared(const Access &access, uint64_t address,
                                  std::string &fault) {
  uint64_t number = address >> sharedSpacingBits;
  if (number >= sharedArrays.size()) {
    fault = "is not of shared memory";
    return nullptr;
  }
  auto [start, bytes] = sharedArrays[number];
  int64_t position = address - getSharedAddress(number);
  if (position < 0 || position + access.bytes > bytes) {
    fault = describeBounds(position, bytes);
    return nullptr;
  }
  // Each block has its own shared memory.
  Moment inBlock = {.interval = now.interval, .thread = now.thread};
  if (!sharedRaces->record(access, start + position, inBlock, fault))
    return placeRace(position, fault);
  if (launch.settings.countTraffic)
    traffic.record(access, /*isShared=*/true, now.thread, start + position);
  return &shared[start + position];
}
