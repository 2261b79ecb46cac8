#include "src/formats/input/line_reader.h"

#include <algorithm>
#include <array>

#include "src/fabric/input_error.h"
#include "src/formats/input/scanner.h"

namespace ibverify {
namespace {

// What infiniband-diags, ibutils and shells print in the middle of a dump.
bool IsToolMessage(std::string_view line) {
  constexpr std::array kOpenings{"#",   "ibwarn", "ibpanic", "warning", "error", "DR path",
                                 "-I-", "-W-",    "-E-",     "src/",    "$ ",    "```"};
  constexpr std::array kMarks{"ibwarn:", "iberror:", "bad status", "]$", "]#", ":~$", ":~#", ".c:"};
  return std::ranges::any_of(kOpenings, [&](auto words) { return Scanner(line).Take(words); }) ||
         std::ranges::any_of(kMarks, [&](auto words) { return Scanner(line).SkipPast(words); });
}

}  // namespace

size_t LineReader::FetchLine() {
  std::string_view text = input_.Peek();
  if (text.find('\n') == std::string_view::npos) text = input_.Peek(kMaxLineLength + 1);
  const size_t end = std::min(text.find('\n'), text.size());
  if (line_number_ == 0 && end == text.size() && Trim(text).find('\r') != text.npos) {
    Fail("lines end in a bare carriage return; convert the file with tr '\\r' '\\n'");
  }
  if (end > kMaxLineLength) {
    ++line_number_;
    Fail(fmt::format("the line is over {} bytes long", kMaxLineLength));
  }
  return end;
}

void LineReader::Skip() {
  const std::string_view line = input_.Peek(0).substr(0, unconsumed_);
  if (line.find('\0') != std::string_view::npos) Fail("binary bytes in the middle of text");
  if (stray_line_ == 0 && !IsToolMessage(line)) stray_line_ = line_number();
  if (starts_other_ && starts_other_(Lookahead())) {
    Unread();
    stopped_ = true;
  }
}

void LineReader::Reject(std::string_view cause) {
  Skip();
  if (!stopped_) Fail(cause);
}

void LineReader::StopWhere(std::function<bool(std::string_view)> starts_other) {
  starts_other_ = std::move(starts_other);
  stopped_ = false;
  StartSection();
}

std::string_view LineReader::Lookahead() { return input_.Peek(kLookahead).substr(0, kLookahead); }

void LineReader::Unread() {
  unconsumed_ = 0;
  --line_number_;
}

void LineReader::Fail(std::string_view cause) const {
  throw InputError(name(), std::max<uint64_t>(line_number(), 1), cause);
}

void LineReader::FailOnStrayLine() const {
  throw InputError(name(), stray_line_, "this line, in the middle of the data, is not understood");
}

}  // namespace ibverify
