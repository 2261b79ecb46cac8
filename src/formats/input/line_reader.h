// Reads text as users save it: any line ending, blank lines, and the chatter of
// shells and tools around the data.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "src/formats/input/input.h"
#include "src/formats/input/scanner.h"

namespace ibverify {

// A reader's loop looks like this:
//
//   for (std::string_view line; lines.Next(line);) {
//     if (is a heading) { lines.StartSection(); ... }
//     else if (is a row) { lines.ContinueSection(); ...; if (bad) lines.Fail("why"); }
//     else lines.Skip();
//   }
class LineReader {
 public:
  static constexpr size_t kMaxLineLength = 64 << 10;
  // How much text, from the start of a line, a format gets to recognise itself by.
  static constexpr size_t kLookahead = 4 << 10;

  explicit LineReader(Input& input) : input_(input) {}

  // The next line that is not blank, trimmed, and valid until the next call.
  // False at the end of the file, or where another format takes over.
  bool Next(std::string_view& line) {
    while (!stopped_) {
      size_t end = input().Peek(0).find('\n');
      if (end > kMaxLineLength) [[unlikely]]
        end = FetchLine();
      const std::string_view text = input_.Peek(0);
      if (text.empty()) return false;
      ++line_number_;
      unconsumed_ = std::min(end + 1, text.size());
      Scanner scanner({text.data(), end});
      if (scanner.AtEnd()) continue;
      line = Trim(scanner.rest());
      return true;
    }
    return false;
  }

  // The last line is no part of this format. If another format starts with it,
  // Next() ends here. This call invalidates the line.
  void Skip();
  // The same for a line that looks like data but is none: unless another format
  // starts with it, this throws.
  void Reject(std::string_view cause);
  // Whatever was skipped so far stood between sections, where anything may.
  void StartSection() { stray_line_ = 0; }
  // The last line is data that follows on from earlier data. Throws if a line
  // skipped in between was no known tool's message, as it may be damaged data.
  void ContinueSection() const {
    if (stray_line_ != 0) FailOnStrayLine();
  }

  // Throws InputError naming the file and the last line.
  [[noreturn]] void Fail(std::string_view cause) const;

  const std::string& name() const { return input_.name(); }
  uint64_t line_number() const {
    return line_number_ - 1 < numbers_in_file_.size() ? numbers_in_file_[line_number_ - 1]
                                                      : line_number_;
  }

  // For readers that scan bytes themselves: the input, positioned after the
  // last line. They report the lines that they consume with CountLines().
  Input& input() {
    input_.Consume(unconsumed_);
    unconsumed_ = 0;
    return input_;
  }
  void CountLines(uint64_t count) { line_number_ += count; }

  // For the code that picks formats. While set, `starts_other` decides where Skip() stops.
  void StopWhere(std::function<bool(std::string_view text)> starts_other);
  // The text from the start of the last line on. This call invalidates the line.
  std::string_view Lookahead();
  // For an input that holds only some lines of its file: the number that each has in the file.
  // `numbers` must outlive the reader.
  void Renumber(std::span<const uint32_t> numbers) { numbers_in_file_ = numbers; }
  // Makes Next() return the last line again.
  void Unread();

 private:
  // Brings a whole line to hand, and returns its length.
  size_t FetchLine();
  [[noreturn]] void FailOnStrayLine() const;

  Input& input_;
  std::function<bool(std::string_view)> starts_other_;
  std::span<const uint32_t> numbers_in_file_;
  size_t unconsumed_ = 0;  // The last line stays in the input until the next is read.
  uint64_t line_number_ = 0;
  uint64_t stray_line_ = 0;
  bool stopped_ = false;
};

}  // namespace ibverify
