#include "verify/report/printable.h"

#include <fmt/core.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

namespace ibverify {

std::string Printable(std::string_view text) {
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

}  // namespace ibverify
