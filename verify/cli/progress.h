// A status line for work that turns out to be long.
#pragma once

#include <functional>
#include <string>
#include <thread>

#include "verify/cli/command.h"

namespace ibverify {

// While it lives, and once half a second has passed, shows `describe()` and the
// time taken on the terminal. `describe` runs on another thread. Does nothing
// where standard error is no terminal.
class Progress {
 public:
  Progress(Console& console, std::function<std::string()> describe);
  Progress(Console& console, const std::string& activity)
      : Progress(console, [activity] { return activity; }) {}

 private:
  std::jthread painter_;
};

}  // namespace ibverify
