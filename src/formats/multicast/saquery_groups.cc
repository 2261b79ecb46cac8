// MCMemberRecord member dump:
//     MGID....................ff12:401b:ffff::1
//     Mlid....................0xC001
//     PortGid.................fe80::2:c900:10:3
#include <algorithm>
#include <array>

#include "src/fabric/input_error.h"
#include "src/formats/input/dotted_field.h"
#include "src/formats/input/scanner.h"
#include "src/formats/multicast/group_dump.h"

namespace ibverify {
namespace {

struct RecordKind {
  std::string_view heading;
  std::string_view state_field;  // Empty if it lists no member.
  bool has_parameters;
};

constexpr std::array<RecordKind, 3> kKinds{{{"MCMemberRecord group dump:", "", true},
                                            {"MCMemberRecord member dump:", "scopestate", false},
                                            {"MCMember Record dump:", "joinstate", true}}};

constexpr std::array<std::string_view, 8> kFields{
    "mgid", "mlid", "pkey", "sl", "portgid", "scopestate", "joinstate", "proxyjoin"};

// kFields.size() for a field that is of no use here.
size_t FieldNamed(std::string_view name) {
  return std::ranges::find_if(kFields, [&](auto known) { return SameWord(name, known); }) -
         kFields.begin();
}

const RecordKind* KindOf(std::string_view line) {
  const auto found = std::ranges::find_if(
      kKinds, [&](const RecordKind& kind) { return Scanner(line).Take(kind.heading); });
  return found == kKinds.end() ? nullptr : &*found;
}

class Record {
 public:
  Record(const RecordKind& kind, const LineReader& lines)
      : kind_(&kind), file_(&lines.name()), line_(lines.line_number()) {}

  // False if the line is no field.
  bool Add(std::string_view line, const LineReader& lines) {
    const std::optional<DottedField> field = SplitDotted(line);
    if (!field) return false;
    const size_t index = FieldNamed(field->name);
    if (index == kFields.size()) return true;
    if (fields_[index]) lines.Fail("the heading of this record is missing");
    fields_[index] = field->value.rest();
    return true;
  }

  void AddTo(GroupDump& dump) const {
    ListedGroup listed{.group = {.mgid = GidField("mgid"), .mlid = Mlid{HexField("mlid")}},
                       .line = line_};
    if (kind_->has_parameters) {
      listed.group.pkey = HexField("pkey");
      listed.group.sl = HexField("sl") & 0xF;
    }
    // Without the SA's key, the port is zero.
    if (const uint64_t guid = kind_->state_field.empty() ? 0 : GidField("portgid").low) {
      const JoinState state = HexField(kind_->state_field) & 0xF;
      HexField("proxyjoin");  // It comes later, so the state was not cut short.
      listed.members.push_back({Guid{guid}, state, line_});
      dump.lists_members = true;
    }
    dump.groups.push_back(std::move(listed));
  }

 private:
  [[noreturn]] void Fail(std::string_view name) const {
    throw InputError(*file_, line_, fmt::format("the record's {} is missing or damaged", name));
  }
  const std::string& Field(std::string_view name) const {
    const std::optional<std::string>& text = fields_[FieldNamed(name)];
    if (!text) Fail(name);
    return *text;
  }
  uint16_t HexField(std::string_view name) const {
    Scanner scan(Field(name));
    uint16_t value = 0;
    if (!scan.PrefixedHex(value) || !scan.AtEnd()) Fail(name);
    return value;
  }
  Gid GidField(std::string_view name) const {
    const std::optional<Gid> gid = ParseGid(Field(name));
    if (!gid) Fail(name);
    return *gid;
  }

  const RecordKind* kind_;
  const std::string* file_;
  uint64_t line_;
  std::array<std::optional<std::string>, kFields.size()> fields_;
};

void Read(LineReader& lines, Documents& documents) {
  GroupDump dump{.file = lines.name()};
  std::optional<Record> record;
  for (std::string_view line; lines.Next(line);) {
    if (const RecordKind* kind = KindOf(line)) {
      if (record) record->AddTo(dump);
      record.emplace(*kind, lines);
      lines.StartSection();
    } else if (record && record->Add(line, lines)) {
      lines.ContinueSection();
    } else {
      lines.Skip();
    }
  }
  if (record) record->AddTo(dump);
  documents.Add(std::move(dump));
}

}  // namespace

Format SaqueryGroupsFormat() {
  return {.name = "saquery groups",
          .starts = [](std::string_view text) { return KindOf(text) != nullptr; },
          .read = Read};
}

}  // namespace ibverify
