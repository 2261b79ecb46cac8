// Changes to several files that are kept together or undone together.
#pragma once

#include <array>
#include <csignal>
#include <filesystem>
#include <vector>

#include "src/formats/input/output_file.h"

namespace ibverify {

// Destroyed before Keep(), it puts back what was there. Signals that end a program wait for its
// destruction. The changes throw InputError. One at a time in a process.
class Transaction {
 public:
  Transaction();
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void MakeFolder(const std::filesystem::path& folder);
  void Replace(OutputFile& file);
  void Remove(const std::filesystem::path& path);
  void Keep() { kept_ = true; }

 private:
  static constexpr std::array kSignals{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

  struct Change {
    std::filesystem::path path;
    std::filesystem::path earlier;  // The hidden name of what was there; empty if nothing was.
  };

  std::vector<Change> changes_;
  std::array<struct sigaction, kSignals.size()> handlers_{};
  bool kept_ = false;
};

}  // namespace ibverify
