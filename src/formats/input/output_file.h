// A file that appears whole or not at all.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ibverify {

// The bytes gather in a file without a name, so a run that ends early, however it ends, leaves
// nothing behind and the target as it was. A device, a pipe or a file that this process already
// writes to, such as /dev/stdout, is a stream: it is added to, on Commit(). All members throw
// InputError. Not buffered: write large pieces.
class OutputFile {
 public:
  // The folder of `path` need not exist until Stage(), if `folder_comes_later`.
  explicit OutputFile(const std::filesystem::path& path, bool folder_comes_later = false);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  bool is_stream() const { return is_stream_; }
  // Where the bytes will be, with symbolic links resolved.
  const std::filesystem::path& target() const { return target_; }

  void Write(std::string_view bytes);
  // The part of Commit() that needs disk space: gives the bytes a hidden name beside the target.
  void Stage();
  void Commit();

 private:
  void WriteTo(int descriptor, std::string_view bytes) const;
  [[noreturn]] void Fail() const;

  std::string name_;
  std::filesystem::path target_;
  bool is_stream_ = false;
  std::string streamed_;
  std::string staged_;
  int descriptor_ = -1;
};

// An unused name in `folder`. Readers pass over files with such names.
std::filesystem::path HiddenName(const std::filesystem::path& folder);

void WriteFile(const std::filesystem::path& path, std::string_view bytes);

}  // namespace ibverify
