// The files in cases/, built in so that ibverify-hil needs nothing beside it.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace ibverify {

// By name, less ".topo".
extern const std::map<std::string, std::string_view> kSavedCases;

}  // namespace ibverify
