#include "verify/report/html/label_text.h"

#include <unicode/utf8.h>

#include "verify/report/printable.h"

namespace ibverify {

LabelText::LabelText(const std::string& name) : text(Printable(name)) {
  // Counting bytes leaves room for letters outside ASCII, which may be twice as wide.
  constexpr double kLetterWidth = 6.7;
  length = kLetterWidth * std::min(text.size(), kLongestLabel) + 2;
  if (text.size() <= kLongestLabel) return;
  size_t head = kLongestLabel / 2;
  size_t tail = text.size() - head + 1;
  while (U8_IS_TRAIL(text[head])) --head;
  while (U8_IS_TRAIL(text[tail])) ++tail;
  text = text.substr(0, head) + "…" + text.substr(tail);
}

}  // namespace ibverify
