#include "src/formats/input/scanner.h"

#include <absl/strings/match.h>

#include <algorithm>

namespace ibverify {

namespace {

// The length of the no-break space or colour code that `text` starts with, or 0.
size_t PastedBlank(std::string_view text) {
  if (text.starts_with("\xc2\xa0")) return 2;
  if (!text.starts_with("\x1b[")) return 0;
  const size_t end = text.find_first_not_of("0123456789;", 2);
  return end != std::string_view::npos && (text[end] == 'm' || text[end] == 'K') ? end + 1 : 0;
}

}  // namespace

bool SameWord(std::string_view a, std::string_view b) {
  return a.size() == b.size() &&
         (a == b || absl::EqualsIgnoreCase({a.data(), a.size()}, {b.data(), b.size()}));
}

void Scanner::SkipPastedBlanks() {
  while (!rest_.empty()) {
    const size_t length = IsBlank(rest_.front()) ? 1 : PastedBlank(rest_);
    if (length == 0) return;
    rest_.remove_prefix(length);
  }
}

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
  size_t end = 0;
  while (end < rest_.size() && !IsBlank(rest_[end]) && rest_[end] != '\n' &&
         !(MayBePasted(rest_[end]) && PastedBlank(rest_.substr(end)) != 0)) {
    ++end;
  }
  word = rest_.substr(0, end);
  rest_.remove_prefix(word.size());
  return true;
}

bool Scanner::FindOnLine(char lower, size_t& offset) const {
  size_t found = offset;
  if (lower >= 'a' && lower <= 'z') {
    while (found < rest_.size() && Lower(rest_[found]) != lower && rest_[found] != '\n') ++found;
  } else {
    found = rest_.find(lower, offset);
  }
  if (found >= rest_.size()) return false;
  const std::string_view passed = rest_.substr(offset, found + 1 - offset);
  offset = found;
  return passed.find('\n') == std::string_view::npos;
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
