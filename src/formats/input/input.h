// A window onto the bytes of one file, however it was stored.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ibverify {

class Input {
 public:
  // Fills the start of a buffer and returns how much it wrote; 0 at the end.
  // Throws InputError.
  using Source = std::function<size_t(char* buffer, size_t capacity)>;

  // This many bytes past the end of any Peek() are safe to read, for wide loads.
  static constexpr size_t kSlack = 64;

  Input(std::string name, Source source) : name_(std::move(name)), source_(std::move(source)) {}
  // `bytes` must outlive the Input.
  Input(std::string name, std::string_view bytes);

  // As the user would name it: "dumps.tar/opensm.fdbs".
  const std::string& name() const { return name_; }
  // When an archive's member last changed, in seconds since 1970; empty where that is not known.
  std::optional<int64_t> modified() const { return modified_; }
  void SetModified(std::optional<int64_t> seconds) { modified_ = seconds; }

  // All the unread bytes at hand: at least `count`, unless the file ends first.
  // Valid until a later Peek() has to fetch more.
  std::string_view Peek(size_t count = 1) {
    if (end_ - begin_ < count) Fetch(count);
    return {buffer_.data() + begin_, end_ - begin_};
  }
  void Consume(size_t count) { begin_ += count; }
  // Copies and consumes up to `capacity` bytes; 0 at the end.
  size_t Read(char* to, size_t capacity);
  void SkipRest();
  // How many bytes the source has given so far.
  uint64_t fetched() const { return fetched_; }

 private:
  void Fetch(size_t count);
  size_t Pull(char* to, size_t capacity);

  std::string name_;
  std::optional<int64_t> modified_;
  Source source_;
  std::vector<char> buffer_;
  size_t begin_ = 0;
  size_t end_ = 0;
  uint64_t fetched_ = 0;
  bool ended_ = false;
};

}  // namespace ibverify
