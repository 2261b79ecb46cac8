#include "verify/report/printable.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "src/formats/write/shell_quoted.h"

namespace ibverify {

std::string Printable(std::string_view text) {
  if (std::ranges::all_of(text, absl::ascii_isprint)) return std::string(text);
  std::string printable;
  for (size_t next = 0; next < text.size();) {
    const size_t start = next;
    UChar32 point = 0;
    U8_NEXT(text.data(), next, text.size(), point);
    const std::string_view bytes = text.substr(start, next - start);
    if (point >= 0 && !u_iscntrl(point) && !U_IS_UNICODE_NONCHAR(point)) {
      printable += bytes;
      continue;
    }
    for (const unsigned char byte : bytes) printable += fmt::format("\\x{:02x}", byte);
  }
  return printable;
}

std::string ShellWord(std::string_view text) {
  const std::string word(text);
  if (Printable(word) == word) return ShellQuotedWord(word);
  return "$'" + Printable(absl::StrReplaceAll(word, {{"\\", "\\\\"}, {"'", "\\x27"}})) + "'";
}

}  // namespace ibverify
