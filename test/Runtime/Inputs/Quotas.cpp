// Prints the quotas that it finds under a folder, with 0 for none.

#include "ControlGroups.h"

#include <iostream>

int main(int argc, char **argv) {
  std::cout << pane::readCpuQuota(argv[1]).value_or(0) << " "
            << pane::readMemoryQuota(argv[1]).value_or(0) << "\n";
}
