#include "src/formats/host_list/adapter_name.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <string>

namespace ibverify {
namespace {

// Parts of the descriptions that firmware gives, until the server's driver writes its own.
constexpr std::array<std::string_view, 7> kFactoryTexts = {
    "mellanox technologies", "aggregation node", " connectx", " infinihost", " bluefield",
    "infiniband hca",        "channel adapter"};
constexpr std::array<std::string_view, 6> kDevicePrefixes = {"hca-",  "mlx4_", "mlx5_",
                                                             "hfi1_", "mthca", "qib"};

std::string_view Trimmed(std::string_view text) {
  const size_t start = text.find_first_not_of(" \t");
  if (start == std::string_view::npos) return {};
  return text.substr(start, text.find_last_not_of(" \t") + 1 - start);
}

bool IsNumber(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, absl::ascii_isdigit);
}

bool IsHostName(std::string_view word) {
  return !word.empty() && absl::ascii_isalnum(word.front()) &&
         std::ranges::all_of(word, [](char c) {
           return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
         });
}

bool IsDevice(std::string_view lower) {
  return std::ranges::any_of(kDevicePrefixes, [&](std::string_view prefix) {
    return lower.starts_with(prefix) && IsNumber(lower.substr(prefix.size()));
  });
}

}  // namespace

std::optional<AdapterName> ParseAdapterName(std::string_view description) {
  description = Trimmed(description);
  const std::string lower = absl::AsciiStrToLower(std::string(description));
  const auto in_description = [&](std::string_view text) {
    return lower.find(text) != std::string::npos;
  };
  if (std::ranges::any_of(kFactoryTexts, in_description) || IsDevice(lower)) return std::nullopt;

  const std::string_view word = description.substr(0, description.find_first_of(" \t"));
  const std::string_view first_label = word.substr(0, word.find('.'));
  if (!IsHostName(word) || lower.substr(0, first_label.size()) == "localhost") return std::nullopt;
  // An IP address has no domain to drop.
  return AdapterName{.server = IsNumber(first_label) ? word : first_label,
                     .device = Trimmed(description.substr(word.size()))};
}

}  // namespace ibverify
