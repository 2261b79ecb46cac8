// MC Group 0xc001 : mgid=0xff12401bffff0000:0x0000000000000001 port_gid=... proxy_join=0x0
// mcm_port: port_gid=0xfe80000000000000:0x0002c90000100003 scope_state=0x21 proxy_join=0x0
#include <fmt/format.h>

#include "src/formats/input/scanner.h"
#include "src/formats/multicast/group_dump.h"

namespace ibverify {
namespace {

constexpr uint64_t kLinkLocalPrefix = 0xFE80'0000'0000'0000;
constexpr unsigned kSlShift = 28;

bool IsOtherRecord(std::string_view line) {
  return Scanner(line).Take("InformInfo Record: subscriber_gid=") ||
         Scanner(line).Take("Service Record: id=");
}

bool Starts(std::string_view text) {
  return Scanner(text).Take("MC Group 0x") || Scanner(text).Take("GUIDInfo Record: base_guid=") ||
         IsOtherRecord(text);
}

bool TakeGid(Scanner& scan, Gid& gid) {
  return scan.PrefixedHex(gid.high) && scan.Take(":") && scan.PrefixedHex(gid.low);
}

template <class T>
bool TakeField(Scanner& scan, std::string_view name, T& value) {
  return scan.SkipPast(name) && scan.PrefixedHex(value);
}

ListedGroup ReadGroup(Scanner scan, const LineReader& lines) {
  Group group;
  uint32_t sl_flow_hop = 0;
  uint8_t proxy = 0;
  if (!scan.PrefixedHex(group.mlid) || !scan.SkipPast("mgid=") || !TakeGid(scan, group.mgid) ||
      !TakeField(scan, "pkey=", group.pkey) || !TakeField(scan, "sl_flow_hop=", sl_flow_hop) ||
      !TakeField(scan, "proxy_join=", proxy)) {
    lines.Fail("the group's record is cut short or damaged");
  }
  group.sl = sl_flow_hop >> kSlShift;
  return {.group = group, .line = lines.line_number()};
}

ListedMember ReadMember(Scanner scan, const LineReader& lines) {
  Gid gid;
  uint8_t scope_state = 0;
  uint8_t proxy = 0;
  if (!scan.Take("port_gid=") || !TakeGid(scan, gid) ||
      !TakeField(scan, "scope_state=", scope_state) || !TakeField(scan, "proxy_join=", proxy)) {
    lines.Fail("the member's record is cut short or damaged");
  }
  return {Guid{gid.low}, static_cast<JoinState>(scope_state & 0xF), lines.line_number()};
}

void ReadAliases(Scanner scan, const LineReader& lines, GroupDump& dump) {
  Guid port{};
  if (!TakeField(scan, "base_guid=", port)) lines.Fail("the GUIDInfo record is damaged");
  for (Guid alias{}; scan.SkipPast("guid") && TakeField(scan, "=", alias);) {
    if (Raw(alias) != 0) dump.aliases[alias] = port;
  }
}

void Read(LineReader& lines, Documents& documents) {
  GroupDump dump{.file = lines.name(), .lists_members = true};
  bool needs_member = false;
  bool any_record = false;
  for (std::string_view line; lines.Next(line);) {
    Scanner scan(line);
    if (scan.Take("mcm_port:")) {
      if (dump.groups.empty()) lines.Fail("this member follows no group");
      dump.groups.back().members.push_back(ReadMember(scan, lines));
      needs_member = false;
    } else if (scan.Take("MC Group")) {
      dump.groups.push_back(ReadGroup(scan, lines));
      needs_member = !scan.SkipPast("(well known)");
    } else if (scan.Take("GUIDInfo Record:")) {
      ReadAliases(scan, lines, dump);
    } else if (!IsOtherRecord(line)) {
      lines.Skip();
      continue;
    }
    lines.ContinueSection();
    any_record = true;
  }
  if (needs_member) lines.Fail("the file is cut short: its last group has no member");
  if (!any_record) lines.ContinueSection();
  documents.Add(std::move(dump));
}

}  // namespace

Format SaDumpFormat() {
  return {.name = "opensm-sa.dump",
          .starts = Starts,
          .read = Read,
          .file_names = {"opensm-sa.dump"},
          .read_by_name = true};
}

std::string FormatSaDump(const Topology& topology, const Membership& membership) {
  std::string text;
  const auto out = std::back_inserter(text);
  for (const Group& group : membership.groups) {
    const unsigned scope = ScopeOf(group.mgid) << 4;
    // Only a well-known group outlives its members.
    fmt::format_to(out,
                   "MC Group 0x{0:04x} {1}: mgid=0x{2:016x}:0x{3:016x} mlid=0x{0:04x} "
                   "pkey=0x{4:04x} sl_flow_hop=0x{5:08x} scope_state=0x{6:02x} proxy_join=0x0\n\n",
                   Raw(group.mlid), group.members.empty() ? " (well known)" : "", group.mgid.high,
                   group.mgid.low, group.pkey, uint32_t{group.sl.value_or(0)} << kSlShift,
                   scope | kFullMember);
    for (const Member& member : group.members) {
      fmt::format_to(out, "mcm_port: port_gid=0x{:016x}:{} scope_state=0x{:02x} proxy_join=0x0\n\n",
                     kLinkLocalPrefix, topology.port(member.port).guid, scope | member.state);
    }
  }
  return text;
}

}  // namespace ibverify
