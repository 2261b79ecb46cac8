// sminfo: sm lid 1 sm guid 0x2c90000100001, activity count 1018 priority 0 state 3 SMINFO_MASTER
//
// SMInfoRecord dump:
//     LID...................1
//     GUID..................0x0002c90000100001
//     Priority..............0
//     SMState...............3
#include "src/formats/health/formats.h"
#include "src/formats/input/dotted_field.h"

namespace ibverify {
namespace {

constexpr std::string_view kSminfoOpening = "sminfo: sm lid";
constexpr std::string_view kRecordHeading = "SMInfoRecord dump:";

bool TakeState(Scanner& scan, SmRecord& sm) {
  return scan.Decimal(sm.state.emplace()) && sm.state <= SmState::kMaster;
}

void ReadSminfo(LineReader& lines, Documents& documents) {
  SmSurvey survey;
  for (std::string_view line; lines.Next(line);) {
    Scanner scan(line);
    if (!scan.Take(kSminfoOpening)) {
      if (scan.SkipPast("SMINFO_")) lines.Fail("the answer is damaged");
      lines.Skip();
      continue;
    }
    SmRecord& sm = survey.sms.emplace_back();
    std::string_view state_name;
    if (!scan.Decimal(sm.lid) || !scan.Take("sm guid") || !scan.PrefixedHex(sm.guid) ||
        !scan.SkipPast("priority") || !scan.Decimal(sm.priority) || !scan.Take("state") ||
        !TakeState(scan, sm) || !scan.Word(state_name) || !scan.AtEnd()) {
      lines.Fail("the answer is cut short or damaged");
    }
  }
  documents.Add(std::move(survey));
}

bool ReadField(DottedField field, SmRecord& sm) {
  Scanner name(field.name);
  if (name.Take("LID")) return field.value.Decimal(sm.lid);
  if (name.Take("GUID")) return sm.guid == Guid{} && field.value.PrefixedHex(sm.guid);
  if (name.Take("Priority")) return field.value.Decimal(sm.priority);
  return !name.Take("SMState") || TakeState(field.value, sm);
}

void ReadRecords(LineReader& lines, Documents& documents) {
  SmSurvey survey{.complete = true};
  const auto end_record = [&] {
    if (survey.sms.empty() || (survey.sms.back().state && survey.sms.back().guid != Guid{})) return;
    lines.Fail("the last SM's record is cut short");
  };
  for (std::string_view line; lines.Next(line);) {
    if (Scanner(line).Take(kRecordHeading)) {
      end_record();
      survey.sms.emplace_back();
    } else if (const auto field = SplitDotted(line); field && !survey.sms.back().state) {
      if (!ReadField(*field, survey.sms.back())) lines.Fail("the field is damaged");
    } else if (Scanner(line).Take("SMState")) {
      lines.Fail("this state belongs to no record");
    } else {
      lines.Skip();
    }
  }
  end_record();
  documents.Add(std::move(survey));
}

}  // namespace

Format SminfoFormat() {
  return {.name = "sminfo",
          .starts = [](std::string_view text) { return Scanner(text).Take(kSminfoOpening); },
          .read = ReadSminfo};
}

Format SaquerySmInfoFormat() {
  return {.name = "saquery SMIR",
          .starts = [](std::string_view text) { return Scanner(text).Take(kRecordHeading); },
          .read = ReadRecords};
}

}  // namespace ibverify
