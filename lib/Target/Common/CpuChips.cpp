// Describes x86 and Arm processors by name.

#include "CpuChips.h"
#include "Runtime/Processor.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/TargetParser/AArch64TargetParser.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace llvm;
using mlir::pane::Chip;

/// Whether each of LLVM's features is there.
using Features = StringMap<bool>;

static std::string formatFeatures(const Features &features) {
  SmallVector<std::string> flags;
  for (const auto &[feature, enabled] : features)
    flags.push_back(((enabled ? "+" : "-") + feature).str());
  sort(flags);
  return join(flags, ",");
}

static Chip describeX86(StringRef name, const Features &features) {
  return {.name = name.str(),
          .features = formatFeatures(features),
          .architecture = Triple::x86_64,
          .vectorBytes = features.lookup("avx512bw") ? 64
                         : features.lookup("avx2")   ? 32
                                                     : 16,
          .nativeF16 = features.lookup("f16c")};
}

/// Kernels have vectors of a fixed size, so they use SVE's only where that is
/// known, and larger than NEON's.
static Chip describeArm(StringRef name, const Features &features,
                        int64_t sveBytes) {
  return {.name = name.str(),
          .features = formatFeatures(features),
          .architecture = Triple::aarch64,
          .vectorBytes = sveBytes == 32 || sveBytes == 64
                             ? sveBytes
                             : mlir::pane::neonBytes,
          .nativeF16 = true,
          .nativeBF16 = features.lookup("bf16")};
}

static Chip describeHost() {
  StringRef name = sys::getHostCPUName();
  Features features = sys::getHostCPUFeatures();
  Chip chip = mlir::pane::getHostArchitecture() == Triple::aarch64
                  ? describeArm(name, features, paneSveBytes())
                  : describeX86(name, features);
  chip.isHost = true;
  return chip;
}

static std::optional<Chip> lookupX86(StringRef name) {
  if (X86::parseArchX86(name, /*Only64Bit=*/true) == X86::CK_None)
    return std::nullopt;
  SmallVector<StringRef> enabled;
  X86::getFeaturesForCPU(name, enabled);
  Features features;
  for (StringRef feature : enabled)
    features[feature] = true;
  return describeX86(name, features);
}

/// `name` is a core, or a version of the architecture.
static std::optional<Chip> lookupArm(StringRef name) {
  AArch64::ExtensionSet extensions;
  if (std::optional<AArch64::CpuInfo> core = AArch64::parseCpu(name);
      core && name != "generic")
    extensions.addCPUDefaults(*core);
  else if (const AArch64::ArchInfo *version = AArch64::parseArch(name);
           version && version->Name == name)
    extensions.addArchDefaults(*version);
  else
    return std::nullopt;
  std::vector<StringRef> flags;
  extensions.toLLVMFeatureList(flags);
  Features features;
  for (StringRef flag : flags)
    features[flag.drop_front()] = flag.front() == '+';
  // LLVM does not record these. Other cores with SVE have 16 bytes.
  int64_t sveBytes = StringSwitch<int64_t>(name)
                         .Cases({"neoverse-v1", "fujitsu-monaka"}, 32)
                         .Case("a64fx", 64)
                         .Default(0);
  return describeArm(name, features, sveBytes);
}

Triple::ArchType mlir::pane::getHostArchitecture() {
  return Triple(sys::getProcessTriple()).getArch();
}

Expected<Chip> mlir::pane::lookupCpu(StringRef name) {
  if (name.empty() || name == "native")
    return describeHost();
  for (auto lookup : {lookupX86, lookupArm})
    if (std::optional<Chip> chip = lookup(name))
      return *chip;
  return createStringError(
      "unknown CPU '" + name +
      "'; use 'native' or one of LLVM's names, such as x86-64, x86-64-v3 or "
      "znver3 for x86, and armv8-a, neoverse-n1 or neoverse-v1 for Arm");
}
