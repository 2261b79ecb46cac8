// A file that appears whole or not at all.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ibverify {

// Writes beside the target and renames on Commit(); destroyed before that, it
// leaves the target as it was. A device or pipe is written directly. Throws
// InputError. Not buffered: write large pieces.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void Write(std::string_view bytes);
  void Commit();

 private:
  [[noreturn]] void Fail() const;

  std::filesystem::path target_;
  std::string temporary_;
  int descriptor_ = -1;
};

void WriteFile(const std::filesystem::path& path, std::string_view bytes);

}  // namespace ibverify
