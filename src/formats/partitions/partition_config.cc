#include "src/formats/partitions/partition_config.h"

#include <absl/strings/ascii.h>

#include <cstdlib>
#include <map>

#include "src/fabric/input_error.h"
#include "src/formats/input/whole_text.h"

namespace ibverify {
namespace {

using Ports = PartitionRule::Ports;

// Twenty partitions for each port of a fabric that fills the LID space.
constexpr size_t kMaxRules = 1'000'000;

// Removes and returns the text before `separator`, or all of it.
std::string_view TakeUntil(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return Trim(taken);
}

struct Setting {
  explicit Setting(std::string_view text) : has_value(text.find('=') != std::string_view::npos) {
    name = TakeUntil(text, '=');
    value = Trim(text);
  }

  bool has_value;
  std::string_view name, value;
};

bool Abbreviates(std::string_view word, std::string_view keyword) {
  return keyword.starts_with(word);
}

// As strtoull with base 0: hex after 0x, and octal after 0.
std::optional<uint64_t> NumberIn(std::string_view word) {
  const std::string text(word);
  char* end = nullptr;
  const uint64_t number = std::strtoull(text.c_str(), &end, 0);
  if (text.empty() || end != text.c_str() + text.size()) return std::nullopt;
  return number;
}

std::optional<PartitionMembership> MembershipNamed(std::string_view word) {
  if (Abbreviates(word, "full")) return PartitionMembership::kFull;
  if (Abbreviates(word, "both")) return PartitionMembership::kBoth;
  if (Abbreviates(word, "limited")) return PartitionMembership::kLimited;
  return std::nullopt;
}

std::optional<Ports> PortsNamed(std::string_view word) {
  constexpr std::pair<std::string_view, Ports> kKeywords[] = {{"ALL", Ports::kAll},
                                                              {"ALL_CAS", Ports::kCas},
                                                              {"ALL_SWITCHES", Ports::kSwitches},
                                                              {"ALL_ROUTERS", Ports::kRouters},
                                                              {"SELF", Ports::kSm}};
  for (const auto& [keyword, ports] : kKeywords) {
    if (Abbreviates(word, keyword)) return ports;
  }
  return std::nullopt;
}

PartitionConfig WithDefaultPartition(PartitionMembership of_all) {
  return {.partitions = {{kDefaultPartition, "Default"}},
          .rules = {{kDefaultPartition, Ports::kAll, Guid{}, of_all},
                    {kDefaultPartition, Ports::kSm, Guid{}, PartitionMembership::kFull}}};
}

class Parser {
 public:
  explicit Parser(const std::string& file) { config_.file = file; }

  PartitionConfig Parse(std::string_view text) && {
    while (!text.empty()) {
      ++line_;
      std::string_view line = TakeUntil(text, '\n');
      ParseLine(TakeUntil(line, '#'));
    }
    if (has_definition_) return std::move(config_);
    PartitionConfig without_file = DefaultPartitionConfig();
    without_file.file = config_.file;
    return without_file;
  }

 private:
  [[noreturn]] void Fail(std::string_view cause) const {
    throw InputError(config_.file, line_,
                     fmt::format("{}. OpenSM ignores a file with such an error, and makes every "
                                 "port a full member of the default partition",
                                 cause));
  }

  void ParseLine(std::string_view line) {
    while (!line.empty()) {
      const bool ends_definition = line.find(';') != std::string_view::npos;
      std::string_view part = TakeUntil(line, ';');
      if (!open_) {
        if (part.find(':') == std::string_view::npos) {
          Fail("expected NAME=PKEY and a colon on this line");
        }
        ParseHeading(TakeUntil(part, ':'));
      }
      ParseMembers(part);
      if (ends_definition) open_.reset();
    }
  }

  void ParseHeading(std::string_view heading) {
    Setting named(TakeUntil(heading, ','));
    if (!named.has_value && !named.name.empty() && absl::ascii_isdigit(named.name.front())) {
      std::swap(named.name, named.value);
      named.has_value = true;
    }
    const std::optional<uint64_t> number = named.has_value ? NumberIn(named.value) : 0;
    if (!number) Fail(fmt::format("the P_Key `{}` is not a number", named.value));
    has_definition_ = true;
    open_ = {.partition = Define(std::string(named.name), PartitionOf(*number))};
    while (!heading.empty()) {
      const Setting flag(TakeUntil(heading, ','));
      if (flag.name.empty()) continue;
      if (Abbreviates(flag.name, "ipoib")) OpenPartition().ipoib = true;
      if (flag.name == "indx0") open_->first_in_table = true;
      if (Abbreviates(flag.name, "defmember") && flag.has_value) {
        open_->membership = MembershipNamed(flag.value).value_or(open_->membership);
      }
    }
  }

  // Definitions with one P_Key, or with one name and no P_Key, are of one partition.
  PKey Define(const std::string& name, PKey pkey) {
    if (pkey == 0) {
      if (const auto known = by_name_.find(name); known != by_name_.end()) return known->second;
      while (index_.contains(++last_generated_)) {
      }
      if (last_generated_ > kDefaultPartition) Fail("no P_Key is left for this partition");
      pkey = last_generated_;
    }
    if (index_.try_emplace(pkey, config_.partitions.size()).second) {
      config_.partitions.push_back({pkey, name});
      if (!name.empty()) by_name_.try_emplace(name, pkey);
    }
    return pkey;
  }

  void ParseMembers(std::string_view members) {
    while (!members.empty()) {
      const Setting member(TakeUntil(members, ','));
      if (member.name == "mgid") {  // What follows it is its flags.
        const std::optional<Gid> gid = ParseGid(member.value);
        if (gid && IsMulticast(*gid)) OpenPartition().mgids.push_back(*gid);
        return;
      }
      // ALL_VCAS, of NVIDIA's SM, names only virtual ports.
      if (!Abbreviates(member.name, "NONE") && member.name != "ALL_VCAS") AddRule(member);
    }
  }

  void AddRule(const Setting& member) {
    if (config_.rules.size() >= kMaxRules) {
      throw InputError(config_.file, line_, fmt::format("more than {} members", kMaxRules));
    }
    PartitionRule& rule = config_.rules.emplace_back(*open_);
    rule.line = line_;
    rule.ports = PortsNamed(member.name).value_or(Ports::kOne);
    if (member.has_value) {
      rule.membership = MembershipNamed(member.value).value_or(PartitionMembership::kLimited);
    }
    if (rule.ports != Ports::kOne) return;
    rule.guid = Guid{NumberIn(member.name).value_or(0)};
    if (rule.guid == Guid{}) {
      Fail(fmt::format(
          "expected a port GUID, ALL or SELF, and found `{}`, perhaps after a missing `;`",
          member.name));
    }
  }

  Partition& OpenPartition() { return config_.partitions[index_.at(open_->partition)]; }

  PartitionConfig config_ = WithDefaultPartition(PartitionMembership::kLimited);
  std::map<PKey, size_t> index_{{kDefaultPartition, 0}};
  std::map<std::string, PKey> by_name_{{"Default", kDefaultPartition}};
  PKey last_generated_ = 0;
  std::optional<PartitionRule> open_;  // What the definition in hand gives each of its ports.
  bool has_definition_ = false;
  uint64_t line_ = 0;
};

}  // namespace

PartitionConfig DefaultPartitionConfig() {
  PartitionConfig config = WithDefaultPartition(PartitionMembership::kFull);
  config.partitions[0].ipoib = true;
  return config;
}

PartitionConfig ParsePartitionConfig(const std::string& file, std::string_view text) {
  return Parser(file).Parse(text);
}

PartitionConfig ReadPartitionConfig(const std::string& path) {
  return ParsePartitionConfig(path, WholeText(path));
}

}  // namespace ibverify
