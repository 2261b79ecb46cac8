// A folder of a user's files, for tests that run whole commands on them.
#pragma once

#include <absl/strings/str_split.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "verify/cli/gate_tests/exits.h"

namespace ibverify {

namespace fs = std::filesystem;

// Each test runs in a new folder that holds OpenSM's dumps of two fabrics: `healthy` and `loop`.
class Site : public testing::Test {
 protected:
  Site() {
    const fs::path folder = ScratchFolder();
    for (const auto& [example, name] : {std::pair("healthy", "healthy"), {"credit-loop", "loop"}}) {
      fs::create_directory(folder / name);
      for (const fs::path& file : fs::directory_iterator(checkout_ / "examples" / example)) {
        ScratchFile(file.filename().string(), Slurp(file), folder / name);
      }
    }
    fs::current_path(folder);
  }
  ~Site() override { fs::current_path(checkout_); }

  static CommandRun Ibverify(const std::string& command) {
    return RunIbverify(absl::StrSplit(command, ' '));
  }
  static void Write(const fs::path& path, std::string_view bytes) {
    fs::create_directories(fs::absolute(path).parent_path());
    ScratchFile(path.string(), bytes, ".");
  }
  static void MakeUnreadable(const fs::path& path) { fs::permissions(path, fs::perms::none); }
  static void MakeOld(const fs::path& path, std::chrono::days age) {
    fs::last_write_time(path, fs::last_write_time(path) - age);
  }

  const fs::path checkout_ = fs::current_path();
};

}  // namespace ibverify
