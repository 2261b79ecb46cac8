// How a test and its agents, which are the same program, hand each other plain
// structs: as lines of "tag base64", which survive ssh and srun.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace ibverify::verbs {

std::string BytesRecord(std::string_view tag, std::string_view bytes);
// Empty if no whole line has the tag.
std::string FindBytes(std::string_view records, std::string_view tag);

template <class T>
std::string Record(std::string_view tag, const std::vector<T>& items) {
  static_assert(std::is_trivially_copyable_v<T>);
  return BytesRecord(tag, {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)});
}

template <class T>
std::vector<T> FindRecord(std::string_view records, std::string_view tag) {
  const std::string bytes = FindBytes(records, tag);
  std::vector<T> items(bytes.size() / sizeof(T));
  bytes.copy(reinterpret_cast<char*>(items.data()), items.size() * sizeof(T));
  return items;
}

}  // namespace ibverify::verbs
