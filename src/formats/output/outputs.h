// All the files that one run writes.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace ibverify {

// Takes a file in large pieces.
using TextSink = std::function<void(std::string_view)>;

// What an output may do to a file that is already at its path.
struct Replacing {
  // Why that file must be kept; empty if it may go. Not called for an empty file.
  std::function<std::string(const std::string& path)> objection;
  // It may be a file that this run reads, as when a baseline is renewed.
  bool renews = false;
  // It is removed if this run writes other files in its folder but not this one, as it would
  // then describe an earlier state than they do.
  bool removes_stale = false;
};

// Outputs are claimed before any work, written in any order, and committed together. Until then
// nothing on disk changes. All members throw InputError.
class Outputs {
 public:
  Outputs();
  ~Outputs();

  // Says that the run reads this file, under any name; "-" is standard input. Throws if it is
  // claimed as an output, or when it later is.
  void Protect(const std::string& path);

  // Lets outputs go in a folder that does not exist yet. Commit() makes it if any does.
  void AllowFolder(const std::filesystem::path& folder);

  // Throws if `path` cannot be written, is claimed twice, or holds a file that must be kept.
  void Claim(const std::filesystem::path& path, const Replacing& replacing = {});

  // `path` must be claimed. The sinks of different files may be used from different threads.
  TextSink Open(const std::filesystem::path& path);
  void Write(const std::filesystem::path& path, std::string_view bytes) { Open(path)(bytes); }

  // Puts every output in place, or if one fails, none. Ctrl-C waits until that is done.
  void Commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ibverify
