// Plain files on this machine, for tests and rigs.
#pragma once

#include <filesystem>
#include <string>

namespace ibverify {

// The bytes as they are stored. Empty if the file is not there, or not yet.
std::string Contents(const std::filesystem::path& path);

// A private folder that goes away with its owner. Its path is absolute.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace ibverify
