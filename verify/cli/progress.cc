#include "verify/cli/progress.h"

#include <fmt/core.h>

#include <condition_variable>
#include <ostream>

namespace ibverify {

Progress::Progress(Console& console, std::function<std::string()> describe) {
  if (!console.progress) return;
  painter_ = std::jthread([&console, describe = std::move(describe)](const std::stop_token& stop) {
    using std::chrono::steady_clock;
    constexpr std::string_view kClearLine = "\r\x1b[K";
    const auto start = steady_clock::now();
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    bool painted = false;
    while (!sleeper.wait_for(lock, stop, std::chrono::milliseconds(painted ? 100 : 500),
                             [&] { return stop.stop_requested(); })) {
      const std::chrono::duration<double> taken = steady_clock::now() - start;
      console.err << fmt::format("{}{} ({:.1f} s)", kClearLine, describe(), taken.count());
      console.err.flush();
      painted = true;
    }
    if (painted) console.err << kClearLine << std::flush;
  });
}

}  // namespace ibverify
