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
  Scanner after(rest_.substr(offset));
  if (!after.Take(words)) return false;
  text = Trim(rest_.substr(0, offset));
  *this = after;
  return true;
}

bool Scanner::Until(std::string_view words, std::string_view& text) {
  const std::string_view line = rest_.substr(0, rest_.find('\n'));
  const char first = Lower(words.front());
  const bool is_letter = first >= 'a' && first <= 'z';
  for (size_t offset = 0; offset < line.size(); ++offset) {
    if (!is_letter && (offset = line.find(first, offset)) == std::string_view::npos) break;
    if (Lower(line[offset]) == first && SplitAt(offset, words, text)) return true;
  }
  return false;
}

bool Scanner::UntilLast(std::string_view words, std::string_view& text) {
  const char first = Lower(words.front());
  for (size_t offset = std::min(rest_.find('\n'), rest_.size()); offset-- > 0;) {
    if (Lower(rest_[offset]) == first && SplitAt(offset, words, text)) return true;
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
