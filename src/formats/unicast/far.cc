// ibdiagnet2.far, file version 2. The layout is known from other people's parsers; no file that
// ibdiagnet wrote was at hand. LID and top are hex, and the rest decimal.
//
//   File version: 2
//   Switch 0x0002c90300000100
//   (its settings)
//   Groups Definition:
//   Group   Sub Group   WHBF   Ports
//   --------------------------------
//   1       0           1      33,34,35,
//   LFT Definition:
//   PLFT_NUM: 0, top: 0x0040
//   LID      Static Port   Lid State   Group
//   ----------------------------------------
//   0x0001   33            Free        1
#include "src/formats/unicast/far.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "src/formats/input/scanner.h"
#include "src/formats/unicast/far_rows.h"
#include "src/formats/unicast/formats.h"
#include "src/formats/unicast/lft_dump.h"

namespace ibverify {
namespace {

constexpr unsigned kVersion = 2;
constexpr size_t kMaxPrivateTables = 16;
// Tables take memory by their highest LID, however few rows they have.
constexpr uint64_t kEntriesAlwaysAllowed = 64 << 20;
constexpr uint64_t kEntriesPerLine = 64;
constexpr std::string_view kOtherLayout =
    "this is not a .far of file version 2. ibdiagnet's older layout cannot be read: run a newer "
    "ibdiagnet, or leave the file out to check the static routes alone";

bool Starts(std::string_view text) {
  Scanner scanner(text);
  if (scanner.Take("File version:")) return scanner.NextLine() && scanner.Take("Switch");
  if (!scanner.Take("Switch 0x")) return false;
  while (scanner.NextLine() && !scanner.Take("Switch")) {
    if (scanner.Take("Groups Definition:")) return true;
  }
  return false;
}

enum class Column : uint8_t { kOther, kGroup, kPorts, kLid, kStaticPort, kState };
using Columns = std::vector<Column>;

Columns ParseHeading(Scanner scanner) {
  Columns columns;
  for (std::string_view word; !scanner.AtEnd();) {
    if (scanner.Take("Static Port")) {
      columns.push_back(Column::kStaticPort);
    } else if (scanner.Take("Lid State")) {
      columns.push_back(Column::kState);
    } else if (scanner.Take("Sub Group")) {
      columns.push_back(Column::kOther);
    } else if (scanner.Word(word)) {
      columns.push_back(SameWord(word, "LID")     ? Column::kLid
                        : SameWord(word, "Group") ? Column::kGroup
                        : SameWord(word, "Ports") ? Column::kPorts
                                                  : Column::kOther);
    }
  }
  return columns;
}

class Reader {
 public:
  Reader(LineReader& lines, Documents& documents) : lines_(lines), documents_(documents) {}

  void Read() {
    for (std::string_view line; lines_.Next(line);) {
      const bool is_row = line.front() >= '0' && line.front() <= '9';
      if (is_row && section_ == Section::kTable && Scanner(line).Take("0x")) {
        ReadEntry(line);
      } else if (is_row && section_ == Section::kGroups) {
        ReadGroup(line);
      } else if (is_row && section_ != Section::kNone && Scanner(line).Take("0x")) {
        lines_.Reject(kOtherLayout);
      } else if (!ReadHeading(Scanner(line))) {
        lines_.Skip();
      }
    }
    if (section_ == Section::kNone && !version_given_) {
      lines_.Fail(lines_.line_number() == 0 ? "the file is empty" : kOtherLayout);
    }
    if (section_ == Section::kGroups) lines_.Fail("the file ends before this switch's table");
    EndSwitch(/*closed=*/false);
    dump_.last_line = lines_.line_number();
    documents_.Add(std::move(dump_));
  }

 private:
  enum class Section : uint8_t { kNone, kSettings, kGroups, kTable };

  bool ReadHeading(Scanner scanner) {
    unsigned version = 0;
    Guid guid{};
    if (scanner.Take("File version:")) {
      if (!scanner.Decimal(version) || version != kVersion) lines_.Fail(kOtherLayout);
      version_given_ = true;
    } else if (Scanner heading = scanner; heading.Take("Switch") && heading.PrefixedHex(guid)) {
      // Other formats have such headings too.
      Scanner ahead(lines_.Lookahead());
      if (Scanner(ahead).SkipPast(", base LID") || (ahead.NextLine() && ahead.Take("LID : Out"))) {
        return false;
      }
      EndSwitch(/*closed=*/true);
      current_ = {.guid = guid, .line = lines_.line_number()};
      Start(Section::kSettings);
    } else if (section_ == Section::kNone) {
      return false;
    } else if (scanner.Take("Groups Definition:")) {
      if (section_ != Section::kSettings) lines_.Fail("these groups follow no switch's heading");
      Start(Section::kGroups);
    } else if (scanner.Take("LFT Definition:")) {
      Start(Section::kTable);
    } else if (section_ == Section::kTable && scanner.Take("PLFT_NUM:")) {
      StartTable(scanner);
    } else if (section_ == Section::kGroups && Scanner(scanner).Take("Group")) {
      SetColumns(scanner, {Column::kGroup, Column::kPorts}, group_columns_);
    } else if (section_ == Section::kTable && Scanner(scanner).Take("LID")) {
      SetColumns(scanner, {Column::kLid, Column::kStaticPort, Column::kState, Column::kGroup},
                 entry_columns_);
    } else {
      return scanner.Take("---");
    }
    return true;
  }

  void Start(Section section) {
    // A switch's settings may be any text, but a stray line among rows may be a damaged one.
    if (section_ == Section::kGroups) lines_.ContinueSection();
    lines_.StartSection();
    section_ = section;
  }

  void SetColumns(Scanner heading, std::initializer_list<Column> needed, Columns& columns) {
    Columns given = ParseHeading(heading);
    for (const Column column : needed) {
      if (std::ranges::count(given, column) != 1) lines_.Fail(kOtherLayout);
    }
    if (given != columns) known_rows_.Clear();
    after_group_.clear();
    columns = std::move(given);
  }

  // Leaves its ports in `ports_`.
  bool ParseGroup(Scanner scanner, GroupNum& group) {
    // Many rows differ from the last in their group alone.
    const bool numbered_first = group_columns_.front() == Column::kGroup;
    if (numbered_first) {
      if (!scanner.Decimal(group) || scanner.rest().empty() ||
          absl::ascii_isgraph(scanner.rest().front()))
        return false;
      if (!after_group_.empty() && Trim(scanner.rest()) == after_group_) return true;
      after_group_ = Trim(scanner.rest());
    }
    std::string_view word;
    for (size_t i = numbered_first; group_columns_[i] != Column::kPorts; ++i) {
      if (!(group_columns_[i] == Column::kGroup ? scanner.Decimal(group) : scanner.Word(word))) {
        return false;
      }
    }
    ports_ = {};
    for (PortNum port = 0; !scanner.AtEnd(); scanner.Maybe(",")) {
      if (!scanner.Decimal(port) || port == kNoRoute) return false;
      ports_.Add(port);
    }
    return true;
  }

  void ReadGroup(std::string_view line) {
    GroupNum group = kNoGroup;
    if (!ParseGroup(Scanner(line), group) || group == kNoGroup) {
      return lines_.Reject("the row is cut short or damaged: expected a group and its ports");
    }
    lines_.ContinueSection();
    if (group >= current_.groups.group_limit()) Charge(group + 1U - current_.groups.group_limit());
    // A packet may take the ports of any sub-group.
    if (!ports_.empty()) current_.groups.Define(group, current_.groups.Ports(group) | ports_);
  }

  void StartTable(Scanner scanner) {
    unsigned number = 0;
    Lid top{};
    if (!scanner.Decimal(number)) lines_.Fail("the table's heading is cut short or damaged");
    EndTable(/*closed=*/true);
    lines_.StartSection();
    if (scanner.Take(", top:") && scanner.Hex(top)) top_ = top;
    table_line_ = lines_.line_number();
  }

  void ReadEntry(std::string_view line) {
    Scanner scanner(line);
    Lid lid{};
    PortNum port = kNoRoute;
    GroupNum group = kNoGroup;
    std::string_view state;
    const bool whole = std::ranges::all_of(entry_columns_, [&](Column column) {
      std::string_view word;
      if (!scanner.Word(word)) return false;
      Scanner field(word);
      if (column == Column::kState) state = word;
      return column == Column::kLid          ? field.PrefixedHex(lid) && field.AtEnd()
             : column == Column::kStaticPort ? field.Decimal(port) && field.AtEnd()
             : column == Column::kGroup      ? field.Decimal(group) && field.AtEnd()
                                             : true;
    });
    if (!whole || !scanner.AtEnd()) {
      return lines_.Reject(
          "the row is cut short or damaged: expected 0xLID, a port, a state and a group");
    }
    const bool adaptive = IsAdaptive(state);
    AddEntry(lid, port, adaptive ? group : kNoGroup);
    if (entry_columns_.front() != Column::kLid || entry_columns_.back() != Column::kGroup) return;
    known_rows_.Learn(line, port, adaptive);
    known_rows_.TakeRows(lines_, table_);
    last_row_line_ = lines_.line_number();
  }

  bool IsAdaptive(std::string_view state) {
    if (SameWord(state, "Static")) return false;
    if (SameWord(state, "HBF")) {
      hashes_ = true;
    } else if (!SameWord(state, "Free") && !SameWord(state, "Bounded")) {
      lines_.Fail("the entry's state is not Static, Free, Bounded or HBF");
    }
    if (first_adaptive_line_ == 0) first_adaptive_line_ = lines_.line_number();
    return true;
  }

  void AddEntry(Lid lid, PortNum port, GroupNum group) {
    lines_.ContinueSection();
    if (lid > kMaxUnicastLid) lines_.Fail("the LID is outside the unicast range");
    PortNum& known_port = table_.ports[Raw(lid)];
    GroupNum& known_group = table_.groups[Raw(lid)];
    if ((known_port != kNoRoute || known_group != kNoGroup) &&
        (known_port != port || known_group != group)) {
      lines_.Fail(
          fmt::format("the table of switch {} has two entries for lid {}", current_.guid, lid));
    }
    known_port = port;
    known_group = group;
    table_.end_lid = std::max<size_t>(table_.end_lid, Raw(lid) + 1U);
    last_row_line_ = lines_.line_number();
    if (table_line_ == 0) table_line_ = last_row_line_;
  }

  void Charge(uint64_t entries) {
    entries_ += entries;
    if (entries_ > kEntriesAlwaysAllowed + kEntriesPerLine * lines_.line_number()) {
      lines_.Fail("most rows of these tables are missing");
    }
  }

  void EndTable(bool closed) {
    if (table_line_ == 0) return;
    Charge(table_.end_lid);
    const std::span ports = std::span(table_.ports).first(table_.end_lid);
    const std::span groups = std::span(table_.groups).first(table_.end_lid);
    if (current_.groups.by_lid.empty()) {
      // Never empty, as that would mean that the switch has no table.
      current_.groups.by_lid.assign(groups.begin(),
                                    groups.begin() + std::max<size_t>(groups.size(), 1));
      documents_.Add(LftDump{.file = lines_.name(),
                             .first_line = current_.line,
                             .last_line = std::max(last_row_line_, table_line_),
                             .guid = current_.guid,
                             .top = top_,
                             .ports = {ports.begin(), ports.end()},
                             .closed = closed});
    } else {
      AddFurtherTable(ports, groups, closed);
    }
    std::ranges::fill(ports, kNoRoute);
    std::ranges::fill(groups, kNoGroup);
    table_.end_lid = table_line_ = 0;
    top_.reset();
  }

  void AddFurtherTable(std::span<const PortNum> ports, std::span<const GroupNum> groups,
                       bool closed) {
    if (!closed && top_ && ports.size() <= Raw(*top_)) {
      lines_.Fail(fmt::format("the table is cut short: it ends before lid {}", *top_));
    }
    if (current_.groups.further_tables.size() + 1 == kMaxPrivateTables) {
      lines_.Fail(fmt::format("over {} private tables in one switch", kMaxPrivateTables));
    }
    current_.groups.further_tables.push_back(
        {{ports.begin(), ports.end()}, {groups.begin(), groups.end()}});
  }

  void EndSwitch(bool closed) {
    if (closed && section_ == Section::kGroups) lines_.Fail("the switch before has no table");
    EndTable(closed);
    if (current_.groups.by_lid.empty()) return;
    if (dump_.switches.size() == LftCollector::kMaxTables) {
      lines_.Fail(fmt::format("over {} tables", LftCollector::kMaxTables));
    }
    // Known rows are taken unseen, so each switch must meet its states anew.
    known_rows_.Clear();
    current_.hashes = std::exchange(hashes_, false);
    current_.first_adaptive_line = std::exchange(first_adaptive_line_, 0);
    dump_.switches.push_back(std::exchange(current_, {}));
  }

  LineReader& lines_;
  Documents& documents_;
  FarDump dump_{.file = lines_.name()};
  bool version_given_ = false;
  uint64_t entries_ = 0;
  Columns group_columns_{Column::kGroup, Column::kOther, Column::kOther, Column::kPorts};
  Columns entry_columns_{Column::kLid, Column::kStaticPort, Column::kState, Column::kGroup};
  std::string after_group_;  // The rest of the last group's row.
  PortNumSet ports_;
  FarRowCache known_rows_;

  Section section_ = Section::kNone;
  FarDump::Switch current_;
  bool hashes_ = false;
  uint64_t first_adaptive_line_ = 0;
  FarTable table_;
  std::optional<Lid> top_;
  uint64_t table_line_ = 0;  // 0 outside a table.
  uint64_t last_row_line_ = 0;
};

}  // namespace

Format FarFormat() {
  return {.name = "adaptive routing tables",
          .starts = Starts,
          .read = [](LineReader& lines, Documents& documents) { Reader(lines, documents).Read(); },
          .file_names = {"*.far"},
          .read_by_name = true,
          .bulky = true};
}

}  // namespace ibverify
