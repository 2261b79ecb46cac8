#include "src/formats/input/input.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace ibverify {
namespace {

// Small enough to stay in a core's cache between the copy and the parse.
constexpr size_t kBlock = 128 << 10;
// Blocks grow with the file, as clearing a large buffer would cost a small file more than its text.
constexpr size_t kFirstBlock = 8 << 10;

}  // namespace

Input::Input(std::string name, std::string_view bytes)
    : Input(std::move(name), [bytes](char* buffer, size_t capacity) mutable {
        const size_t count = bytes.copy(buffer, capacity);
        bytes.remove_prefix(count);
        return count;
      }) {}

void Input::Fetch(size_t count) {
  if (ended_) return;
  if (begin_ != 0) std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  while (end_ < count && !ended_) {
    const size_t block = std::clamp<size_t>(fetched_, kFirstBlock, kBlock);
    buffer_.resize(std::max(buffer_.size(), end_ + block + kSlack));
    end_ += Pull(buffer_.data() + end_, block);
  }
}

size_t Input::Pull(char* to, size_t capacity) {
  const size_t count = source_(to, capacity);
  ended_ = count == 0;
  fetched_ += count;
  return count;
}

void Input::SkipRest() {
  while (!Peek().empty()) begin_ = end_;
}

size_t Input::Read(char* to, size_t capacity) {
  if (begin_ == end_ && !ended_) return Pull(to, capacity);
  const size_t count = Peek(0).copy(to, capacity);
  Consume(count);
  return count;
}

}  // namespace ibverify
