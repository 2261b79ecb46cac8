#include "src/formats/lab/section.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "src/fabric/input_error.h"

namespace ibverify {

Section::Section(const toml::table& table, std::string file, const Keys& known)
    : table_(&table), file_(std::move(file)) {
  for (const auto& entry : table) {
    if (std::ranges::count(known, entry.first.str()) != 0) continue;
    Fail(entry.first.str(),
         fmt::format("is unknown here; the keys are {}", fmt::join(known, ", ")));
  }
}

void Section::Fail(std::string_view key, std::string_view cause) const {
  const toml::node& place = Has(key) ? *table_->get(key) : *table_;
  throw InputError(file_, place.source().begin.line, fmt::format("`{}` {}", key, cause));
}

// Null if the key is absent.
template <class T>
auto Section::Find(std::string_view key, std::string_view kind) const {
  const auto* found = table_->get_as<T>(key);
  if (found == nullptr && Has(key)) Fail(key, fmt::format("must be {}", kind));
  return found;
}

std::string Section::TextIn(std::string_view key, const toml::node& node) const {
  if (!node.is_string()) Fail(key, "takes text in quotes");
  const std::string& text = node.as_string()->get();
  if (text.find('\0') != std::string::npos) Fail(key, "holds a NUL");
  return text;
}

std::optional<bool> Section::Flag(std::string_view key) const {
  const auto* flag = Find<bool>(key, "true or false");
  return flag == nullptr ? std::nullopt : std::optional(flag->get());
}

std::optional<int64_t> Section::Whole(std::string_view key, int64_t least, int64_t most) const {
  if (!Has(key)) return std::nullopt;
  const std::optional<int64_t> number = table_->get(key)->value_exact<int64_t>();
  if (!number || *number < least || *number > most) {
    Fail(key, fmt::format("must be a whole number from {} to {}", least, most));
  }
  return number;
}

std::optional<double> Section::Positive(std::string_view key) const {
  if (!Has(key)) return std::nullopt;
  const toml::node& node = *table_->get(key);
  const double number = node.is_number() ? node.value_or(0.0) : 0;
  if (!std::isfinite(number) || number <= 0) Fail(key, "must be a number above 0");
  return number;
}

std::optional<std::string> Section::Text(std::string_view key) const {
  if (!Has(key)) return std::nullopt;
  std::string text = TextIn(key, *table_->get(key));
  if (text.empty()) Fail(key, "is empty");
  return text;
}

std::string Section::RequiredText(std::string_view key) const {
  if (!Has(key)) Fail(key, "is missing");
  return *Text(key);
}

std::optional<std::vector<std::string>> Section::Words(std::string_view key) const {
  const toml::array* list = Find<toml::array>(key, R"(a list of words, like ["-a", "b"])");
  if (list == nullptr) return std::nullopt;
  std::vector<std::string> words;
  for (const toml::node& word : *list) words.push_back(TextIn(key, word));
  return words;
}

std::map<std::string, std::string> Section::TextByName(std::string_view key) const {
  std::map<std::string, std::string> texts;
  if (const toml::table* table = Find<toml::table>(key, R"(a table, like {NAME = "text"})")) {
    for (const auto& entry : *table) texts.emplace(entry.first.str(), TextIn(key, entry.second));
  }
  return texts;
}

std::optional<Section> Section::Table(std::string_view key, const Keys& known) const {
  const toml::table* table = Find<toml::table>(key, fmt::format("a table, [{}]", key));
  return table == nullptr ? std::nullopt : std::optional(Section(*table, file_, known));
}

std::vector<Section> Section::Tables(std::string_view key, const Keys& known) const {
  const std::string kind = fmt::format("tables, each headed [[{}]]", key);
  std::vector<Section> sections;
  if (const toml::array* list = Find<toml::array>(key, kind)) {
    if (!list->is_array_of_tables()) Fail(key, "must be " + kind);
    for (const toml::node& table : *list) sections.emplace_back(*table.as_table(), file_, known);
  }
  return sections;
}

}  // namespace ibverify
