// Picks words and numbers off a line of text, without allocating.
#pragma once

#include <charconv>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

namespace ibverify {

constexpr bool IsBlank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

constexpr std::string_view Trim(std::string_view text) {
  while (!text.empty() && IsBlank(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsBlank(text.back())) text.remove_suffix(1);
  return text;
}

// Whatever their letter case.
bool SameWord(std::string_view a, std::string_view b);

// Every step skips blanks first, ignores letter case, and returns whether it
// matched. A step that fails consumes nothing but blanks. Only NextLine()
// crosses the end of a line. The no-break spaces and colour codes that pasting
// brings along count as blanks.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }

  // A space in `words` matches any run of blanks, or none.
  // Inlined, a literal compares in an instruction or two.
  [[gnu::always_inline]] bool Take(std::string_view words) {
    SkipBlanks();
    if (rest_.empty() || Lower(rest_.front()) != Lower(words.front())) return false;
    if (rest_.size() < words.size() || std::memcmp(rest_.data(), words.data(), words.size()) != 0) {
      return TakeLoosely(words);
    }
    rest_.remove_prefix(words.size());
    return true;
  }
  // For optional parts of a chain of steps.
  [[gnu::always_inline]] bool Maybe(std::string_view words) { return Take(words) || true; }

  // A number too large for `value` does not match. Hex may start with 0x.
  template <class T>
  bool Decimal(T& value) {
    SkipBlanks();
    return Digits<10>(0, value);
  }
  template <class T>
  bool Hex(T& value) {
    SkipBlanks();
    return Digits<16>(AtHexPrefix() ? 2 : 0, value);
  }
  // Hex that must start with 0x.
  template <class T>
  bool PrefixedHex(T& value) {
    SkipBlanks();
    return AtHexPrefix() && Digits<16>(2, value);
  }

  // A run of anything but blanks.
  bool Word(std::string_view& word);
  // The trimmed text before the first, or the last, `words` on the line; consumes both.
  [[gnu::always_inline]] bool Until(std::string_view words, std::string_view& text) {
    for (size_t offset = 0; FindOnLine(Lower(words.front()), offset); ++offset) {
      if (SplitAt(offset, words, text)) return true;
    }
    return false;
  }
  bool UntilLast(std::string_view words, std::string_view& text);
  [[gnu::always_inline]] bool SkipPast(std::string_view words) {
    std::string_view skipped;
    return Until(words, skipped);
  }

  bool AtEnd() {
    SkipBlanks();
    return rest_.empty() || rest_.front() == '\n';
  }
  // Moves to the next line that is not blank.
  bool NextLine();

 private:
  static constexpr char Lower(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

  [[gnu::always_inline]] void SkipBlanks() {
    while (!rest_.empty() && IsBlank(rest_.front())) rest_.remove_prefix(1);
    if (!rest_.empty() && MayBePasted(rest_.front())) [[unlikely]]
      SkipPastedBlanks();
  }
  static constexpr bool MayBePasted(char c) { return c == '\x1b' || c == '\xc2'; }
  void SkipPastedBlanks();
  bool TakeLoosely(std::string_view words);
  // Moves `offset` on to where the line has `lower`, in either case.
  bool FindOnLine(char lower, size_t& offset) const;
  [[gnu::always_inline]] bool SplitAt(size_t offset, std::string_view words,
                                      std::string_view& text) {
    Scanner after({rest_.data() + offset, rest_.size() - offset});
    if (!after.Take(words)) return false;
    text = Trim({rest_.data(), offset});
    *this = after;
    return true;
  }

  bool AtHexPrefix() const {
    return rest_.size() >= 2 && rest_[0] == '0' && Lower(rest_[1]) == 'x';
  }
  // Flattened, so that from_chars knows its base.
  template <int kBase, class T>
  [[gnu::flatten]] bool Digits(size_t offset, T& value) {
    typename std::conditional_t<std::is_enum_v<T>, std::underlying_type<T>,
                                std::type_identity<T>>::type raw{};
    const auto [end, error] = std::from_chars(rest_.begin() + offset, rest_.end(), raw, kBase);
    if (error != std::errc()) return false;
    value = static_cast<T>(raw);
    rest_ = {end, rest_.end()};
    return true;
  }

  std::string_view rest_;
};

}  // namespace ibverify
