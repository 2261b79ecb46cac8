// Runs the command line inside a test.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ibverify {

struct CommandRun {
  int exit_code;
  std::string out;
  std::string err;
};

CommandRun RunIbverify(std::vector<std::string> words);

// A new, empty folder under the test's temporary directory.
std::string ScratchFolder();
// Writes a file there, or in `folder`, and returns its path.
std::string ScratchFile(std::string_view name, std::string_view bytes,
                        const std::string& folder = ScratchFolder());
std::string Slurp(const std::string& path);

}  // namespace ibverify
