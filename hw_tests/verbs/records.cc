#include "hw_tests/verbs/records.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <stdexcept>

namespace ibverify::verbs {

std::string BytesRecord(std::string_view tag, std::string_view bytes) {
  return fmt::format("\n{} {}\n", tag, absl::Base64Escape({bytes.data(), bytes.size()}));
}

std::string FindBytes(std::string_view records, std::string_view tag) {
  const std::string opening = fmt::format("\n{} ", tag);
  const size_t start = records.find(opening);
  if (start == std::string_view::npos) return "";
  records.remove_prefix(start + opening.size());
  const size_t end = records.find('\n');
  std::string bytes;
  if (end != std::string_view::npos && !absl::Base64Unescape({records.data(), end}, &bytes)) {
    throw std::runtime_error(fmt::format("the record '{}' is damaged", tag));
  }
  return bytes;
}

}  // namespace ibverify::verbs
