// Compiles a kernel tree's hfi1 and IPoIB files, with the bridges, into one image.
#pragma once

#include <string>
#include <vector>

#include "hw_tests/driver/kernel/linux_tree.h"

namespace ibverify::driver {

struct Image {
  std::string elf;
  // The symbols that have no stand-in, in the order of their addresses; see link.sh.
  std::vector<std::string> missing_symbols;
};

// Nothing is written in the tree. Objects are kept in the user's cache, and only those whose
// sources differ from the last call's are compiled again. Throws std::runtime_error with the
// compiler's message.
Image BuildImage(const LinuxTree& tree);

}  // namespace ibverify::driver
