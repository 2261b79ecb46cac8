// One table of a TOML file, read strictly.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "src/formats/toml/toml.h"

namespace ibverify {

// Everything here throws InputError, with the file and line, on a value of the wrong kind.
class Section {
 public:
  using Keys = std::vector<std::string_view>;

  // Refuses keys other than `known`. The table must outlive the Section.
  Section(const toml::table& table, std::string file, const Keys& known);

  bool Has(std::string_view key) const { return table_->contains(key); }
  std::optional<bool> Flag(std::string_view key) const;
  std::optional<int64_t> Whole(std::string_view key, int64_t least, int64_t most) const;
  std::optional<double> Positive(std::string_view key) const;
  std::optional<std::string> Text(std::string_view key) const;  // Never empty.
  std::string RequiredText(std::string_view key) const;
  std::optional<std::vector<std::string>> Words(std::string_view key) const;
  std::map<std::string, std::string> TextByName(std::string_view key) const;

  std::optional<Section> Table(std::string_view key, const Keys& known) const;
  std::vector<Section> Tables(std::string_view key, const Keys& known) const;

  // At the line of `key`, or else of the table. The message is "`key` CAUSE".
  [[noreturn]] void Fail(std::string_view key, std::string_view cause) const;

 private:
  template <class T>
  auto Find(std::string_view key, std::string_view kind) const;
  std::string TextIn(std::string_view key, const toml::node& node) const;

  const toml::table* table_;
  std::string file_;
};

}  // namespace ibverify
