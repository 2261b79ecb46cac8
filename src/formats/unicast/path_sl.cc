#include "src/formats/unicast/path_sl.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "src/fabric/input_error.h"
#include "src/formats/input/scanner.h"
#include "src/formats/unicast/formats.h"

namespace ibverify {
namespace {

constexpr size_t kGuidLength = 18;

[[gnu::flatten]] bool TakePath(Scanner& scanner, Lid& lid, unsigned& sl) {
  return scanner.Decimal(lid) && scanner.Decimal(sl) && scanner.AtEnd();
}

bool Starts(std::string_view text) {
  Scanner scanner(text);
  std::string_view guid;
  Lid lid{};
  unsigned sl = 0;
  return Scanner(text).Take("0x") && scanner.Word(guid) && guid.size() > 6 &&
         guid.size() <= kGuidLength && TakePath(scanner, lid, sl) && sl < kSlCount;
}

class Reader {
 public:
  explicit Reader(LineReader& lines) : lines_(lines) {}

  PathSlDump Read() {
    for (std::string_view line; lines_.Next(line);) {
      if (!SelectSource(line)) {
        lines_.Skip();
        continue;
      }
      Scanner scanner(line.substr(source_text_.size()));
      Lid lid{};
      unsigned sl = 0;
      if (!TakePath(scanner, lid, sl) || lid > kMaxUnicastLid || sl >= kSlCount) {
        lines_.Reject("the row is cut short or damaged: expected 0xGUID, a LID and an SL to 15");
        break;
      }
      lines_.ContinueSection();
      if (by_lid_->size() <= Raw(lid)) MakeRoomFor(lid);
      (*by_lid_)[Raw(lid)] |= 1U << sl;
    }
    std::erase_if(dump_.sources, [](const auto& source) { return source.by_lid.empty(); });
    dump_.last_line = lines_.line_number();
    return std::move(dump_);
  }

 private:
  // Every source has much the same destinations, so a row takes at once the size of the longest.
  void MakeRoomFor(Lid lid) {
    constexpr uint64_t kAlwaysAllowed = 32 << 20;
    constexpr uint64_t kEntriesPerLine = 64;
    longest_ = std::max<size_t>(longest_, Raw(lid) + 1U);
    entries_ += longest_ - by_lid_->size();
    if (entries_ > kAlwaysAllowed + kEntriesPerLine * lines_.line_number()) {
      lines_.Fail("most paths are missing: list each source's paths together");
    }
    by_lid_->resize(longest_);
  }

  // False if the line is no row.
  bool SelectSource(std::string_view line) {
    // Rows come source by source, so the GUID is seldom worth parsing.
    if (by_lid_ != nullptr && line.starts_with(source_text_)) return true;
    Scanner scanner(line);
    Guid guid{};
    if (!scanner.PrefixedHex(guid)) return false;
    // With the blanks after it, so that no longer GUID starts the same.
    if (scanner.AtEnd()) lines_.Fail("the row is cut short after its GUID");
    source_text_ = line.substr(0, line.size() - scanner.rest().size());
    const auto [found, is_new] = index_.try_emplace(guid, dump_.sources.size());
    if (index_.size() > Raw(kMaxUnicastLid)) lines_.Fail("there are more sources than LIDs");
    if (is_new) dump_.sources.push_back({guid, lines_.line_number()});
    by_lid_ = &dump_.sources[found->second].by_lid;
    return true;
  }

  LineReader& lines_;
  PathSlDump dump_{.file = lines_.name()};
  absl::flat_hash_map<Guid, size_t> index_;
  std::string source_text_;
  std::vector<SlMask>* by_lid_ = nullptr;
  size_t longest_ = 0;
  uint64_t entries_ = 0;
};

// A node's GUID, which may be that of one of its ports too, stands for those of
// its ports that the file does not list by their own.
std::vector<PortId> PortsNamed(Guid guid, const absl::flat_hash_set<Guid>& listed,
                               const Topology& topology) {
  std::vector<PortId> ports;
  if (const PortId first = topology.FindPort(guid); first != kNone) {
    ports.push_back(first);
    // An adapter's XDR planes share a GUID.
    const NodeId node = topology.port(first).node;
    for (const Port& port : topology.PortsOf(node)) {
      if (port.cabled() && port.guid == guid && port.plane != topology.port(first).plane) {
        ports.push_back(topology.PortOf(node, port.number));
      }
    }
  }
  if (const NodeId node = topology.FindNode(guid); node != kNone) {
    for (const Port& port : topology.PortsOf(node)) {
      if (port.cabled() && !listed.contains(port.guid)) {
        ports.push_back(topology.PortOf(node, port.number));
      }
    }
  }
  return ports;
}

}  // namespace

Format PathSlFormat() {
  return {
      .name = "path SLs",
      .starts = Starts,
      .read = [](LineReader& lines, Documents& documents) { documents.Add(Reader(lines).Read()); },
      .file_names = {"*.psl", "path-sl.txt", "path-sl.out"},
      .bulky = true};
}

PathSls AssemblePathSls(std::vector<PathSlDump> dumps, const Topology& topology) {
  PathSls sls(topology);
  sls.origin = fmt::format("{}:{}", dumps.back().file, dumps.back().last_line);
  for (PathSlDump& dump : dumps) {
    absl::flat_hash_set<Guid> listed;
    for (const PathSlDump::Source& source : dump.sources) listed.insert(source.guid);
    for (PathSlDump::Source& source : dump.sources) {
      const std::vector<PortId> ports = PortsNamed(source.guid, listed, topology);
      if (ports.empty()) {
        throw InputError(dump.file, source.line,
                         fmt::format("the topology has no node or port {} (iblinkinfo and "
                                     "ibnetdiscover -p give no node GUIDs)",
                                     source.guid));
      }
      for (const PortId port : ports) sls.Add(port, source.by_lid);
      source.by_lid = std::vector<SlMask>();
    }
  }
  return sls;
}

}  // namespace ibverify
