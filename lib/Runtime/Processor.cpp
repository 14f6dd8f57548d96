// What compiled code assumes of the CPU.

#include "Runtime/Processor.h"

#include <string>

#include <sys/auxv.h>

int32_t paneSveBytes() {
  int64_t bytes = 0;
#ifdef __aarch64__
  if (getauxval(AT_HWCAP) & HWCAP_SVE)
    asm volatile(".arch_extension sve\n cntb %0" : "=r"(bytes));
#endif
  return bytes;
}

int32_t paneRequireSveBytes(int32_t bytes) {
  int32_t own = paneSveBytes();
  if (own == bytes)
    return 1;
  std::string message =
      "this code needs SVE vectors of " + std::to_string(8 * bytes) +
      " bits, but this CPU has " +
      (own ? std::to_string(8 * own) + " bits" : "no SVE") +
      "; compile it for this chip, or with --chip=armv8-a for any";
  paneFail(PaneUnavailable, message.c_str());
  return 0;
}
