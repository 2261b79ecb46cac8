#include "src/formats/input/scanner.h"

#include <algorithm>

namespace ibverify {

bool Scanner::TakeLoosely(std::string_view words) {
  Scanner ahead = *this;
  for (const char wanted : words) {
    if (wanted == ' ') {
      ahead.SkipBlanks();
    } else if (!ahead.rest_.empty() && Lower(ahead.rest_.front()) == Lower(wanted)) {
      ahead.rest_.remove_prefix(1);
    } else {
      return false;
    }
  }
  *this = ahead;
  return true;
}

bool Scanner::Word(std::string_view& word) {
  if (AtEnd()) return false;
  const auto end = std::ranges::find_if(rest_, [](char c) { return IsBlank(c) || c == '\n'; });
  word = rest_.substr(0, end - rest_.begin());
  rest_.remove_prefix(word.size());
  return true;
}

bool Scanner::SplitAt(size_t offset, std::string_view words, std::string_view& text) {
  if (Lower(rest_[offset]) != Lower(words.front())) return false;
  Scanner after(rest_.substr(offset));
  if (!after.Take(words)) return false;
  text = Trim(rest_.substr(0, offset));
  *this = after;
  return true;
}

bool Scanner::Until(std::string_view words, std::string_view& text) {
  for (size_t offset = 0; offset < rest_.size() && rest_[offset] != '\n'; ++offset) {
    if (SplitAt(offset, words, text)) return true;
  }
  return false;
}

bool Scanner::UntilLast(std::string_view words, std::string_view& text) {
  for (size_t offset = std::min(rest_.find('\n'), rest_.size()); offset-- > 0;) {
    if (SplitAt(offset, words, text)) return true;
  }
  return false;
}

bool Scanner::NextLine() {
  do {
    const size_t end = rest_.find('\n');
    if (end == std::string_view::npos) return false;
    rest_.remove_prefix(end + 1);
  } while (AtEnd());
  return true;
}

}  // namespace ibverify
