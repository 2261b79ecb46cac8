#include "src/formats/write/far/far.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace ibverify {
namespace {

void AppendGroups(const AdaptiveGroups& groups, std::string& text) {
  text +=
      "Groups Definition:\nGroup   Sub Group   WHBF   Ports\n--------------------------------\n";
  for (size_t group = 0; group < groups.group_limit(); ++group) {
    if (groups.Ports(group).empty()) continue;
    fmt::format_to(std::back_inserter(text), "{:<8}{:<12}{:<7}", group, 0, 1);
    groups.Ports(group).ForEach(
        [&](PortNum port) { fmt::format_to(std::back_inserter(text), "{},", port); });
    text += '\n';
  }
}

// A row is put together from three pieces of text that are each formatted once.
class RowWriter {
 public:
  explicit RowWriter(Lid top) {
    for (unsigned lid = 0; lid <= Raw(top); ++lid) lids_.emplace_back("0x{:04x}   ", lid);
    for (unsigned port = 0; port <= kNoRoute; ++port) ports_.emplace_back("{:<14}", port);
  }

  void Append(std::span<const PortNum> ports, const AdaptiveGroups& groups, std::string& text) {
    while (free_.size() < groups.group_limit())
      free_.emplace_back("Free        {}\n", free_.size());
    const size_t start = text.size();
    text.resize(start + 3 * Piece::kMostSize * ports.size());
    char* end = &text[start];
    for (size_t lid = 1; lid < ports.size(); ++lid) {
      const GroupNum group = groups.GroupOf(static_cast<Lid>(lid));
      end = ports_[ports[lid]].CopyTo(lids_[lid].CopyTo(end));
      end = (group < free_.size() ? free_[group] : static_).CopyTo(end);
    }
    text.resize(end - text.data());
  }

 private:
  class Piece {
   public:
    static constexpr size_t kMostSize = 20;

    Piece(const char* format, size_t value)
        : size_(fmt::format_to_n(text_.data(), kMostSize, fmt::runtime(format), value).size) {}

    // Copies a fixed number of bytes, which is quicker, and returns the end of the text.
    char* CopyTo(char* to) const {
      std::memcpy(to, text_.data(), kMostSize);
      return to + size_;
    }

   private:
    std::array<char, kMostSize> text_{};
    uint32_t size_;
  };

  std::vector<Piece> lids_;
  std::vector<Piece> ports_;
  std::vector<Piece> free_;  // By group.
  const Piece static_{"Static      {}\n", 0};
};

}  // namespace

void WriteFar(const Fabric& fabric, const TextSink& sink) {
  const Topology& topology = fabric.topology;
  const UnicastTables& tables = *fabric.unicast;
  RowWriter rows(tables.top());
  sink("File version: 2\n");
  std::string text;
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    if (std::ranges::none_of(topology.PortsOf(at), &Port::cabled)) continue;
    text.clear();
    text += fmt::format("\nSwitch {}\n\n", topology.node(at).guid);
    AppendGroups(fabric.groups[at], text);
    text += fmt::format(
        "\nLFT Definition:\nPLFT_NUM: 0, top: 0x{:04x}\nLID      Static Port   Lid State   "
        "Group\n----------------------------------------\n",
        Raw(tables.top()));
    rows.Append(tables.row(at), fabric.groups[at], text);
    sink(text);
  }
}

}  // namespace ibverify
