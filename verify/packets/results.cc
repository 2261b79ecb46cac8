#include "verify/packets/results.h"

#include <fmt/format.h>

#include <algorithm>

namespace ibverify::packets {
namespace {

struct BlindWording {
  Blind blind;
  Rule rule;
  std::string_view metric;
  std::string_view noun;
  std::string_view cause;
};

constexpr std::array<BlindWording, kBlindCount> kBlindWordings{{
    {kHeadersCut, kLength, "unchecked_cut", "packet", "with headers cut by the snap length"},
    {kLengthCut, kLength, "unchecked_mirror_cut", "packet", "cut by a mirror port"},
    {kUnknownHeaders, kLength, "unchecked_opcode", "payload",
     "under RD, vendor or reserved opcodes"},
    {kUndeclaredLength, kLength, "unchecked_messages", "message length", "with no RETH to go by"},
    {kIcrcCut, kIcrc, "unchecked_cut", "packet", "cut by the snap length or a mirror port"},
    {kIcrcMisplaced, kIcrc, "unchecked_length", "packet", "whose length fields disagree"},
    {kIcrcUndefined, kIcrc, "unchecked_omni_path", "Omni-Path packet", "with an unpublished ICRC"},
    {kSequenceCut, kSequence, "unchecked_cut", "packet", "with headers cut by the snap length"},
    {kBeyondHistory, kSequence, "unchecked_late", "packet",
     "too late to compare with earlier ones"},
    {kUnpairedAnswer, kSequence, "unchecked_answers", "answer",
     "with no sure match among requests"},
    {kRecoveryPending, kSequence, "unchecked_gaps", "gap", "awaiting recovery at the end"},
}};

struct RuleWording {
  std::string_view noun;
  std::string_view holds;
  std::string_view broken;
};

constexpr std::array<RuleWording, kRuleCount> kRuleWordings{{
    {"packet", "with sound lengths", "with a wrong length"},
    {"packet", "with the right ICRC", "with a wrong ICRC"},
    {"RC or UC packet", "in sequence", "out of sequence"},
}};

template <class Field>
uint64_t Sum(const Captures& captures, Field field) {
  uint64_t sum = 0;
  for (const Tally& tally : captures.tallies) sum += field(tally);
  return sum;
}

void AddWitnesses(const Captures& captures, Rule rule, std::vector<Finding> RuleTally::*list,
                  Result& result) {
  std::vector<Witness> witnesses;
  for (const Tally& tally : captures.tallies) {
    for (const Finding& finding : tally.rules[rule].*list) {
      Witness& witness = witnesses.emplace_back(finding.witness);
      witness.text = captures.Labelled(finding.file, witness.text);
      witness.key = captures.Labelled(finding.file, witness.key);
    }
  }
  for (Witness& witness : Judged(std::move(witnesses)).witnesses) {
    result.witnesses.push_back(std::move(witness));
  }
}

// Adds a metric for each reason, and returns them in words.
std::string AddUnchecked(const Captures& captures, Rule rule, Result& result) {
  std::vector<std::string> reasons;
  for (const BlindWording& wording : kBlindWordings) {
    const uint64_t count = Sum(captures, [&](const Tally& t) { return t.blind[wording.blind]; });
    if (wording.rule != rule || count == 0) continue;
    result.metrics.push_back({std::string(wording.metric), static_cast<double>(count)});
    reasons.push_back(fmt::format("{} {}", Count(count, wording.noun), wording.cause));
  }
  return reasons.empty() ? "" : fmt::format("not checked: {}", fmt::join(reasons, ", "));
}

Table FlowTable(const Captures& captures) {
  Table table{.name = "flows",
              .columns = {"flow", "packets", "messages", "bytes", "retransmits", "NAKs", "CNPs"}};
  for (const Tally& tally : captures.tallies) {
    for (const auto& [name, traffic] : tally.busiest_flows) {
      const std::array values{traffic.packets,     traffic.messages, traffic.bytes,
                              traffic.retransmits, traffic.naks,     traffic.cnps};
      table.rows.push_back({captures.Labelled(tally.file, name), {values.begin(), values.end()}});
    }
  }
  return table;
}

// Adds the metrics of a rule, and returns those worth a place in its summary.
std::string AddFigures(const Captures& captures, Rule rule, Result& result) {
  Traffic traffic;
  for (const Tally& tally : captures.tallies) traffic += tally.traffic;
  const auto add = [&](const char* name, uint64_t value) {
    result.metrics.push_back({name, static_cast<double>(value)});
    return value;
  };
  if (rule == kLength) {
    add("packets", traffic.packets);
    const uint64_t frames = Sum(captures, [](const Tally& tally) { return tally.frames; });
    const uint64_t others = add("other_frames", frames - traffic.packets);
    return others == 0 ? "" : fmt::format(", among {}", Count(others, "other frame"));
  }
  add("checked", Sum(captures, [&](const Tally& tally) { return tally.rules[rule].checked; }));
  if (rule == kIcrc) return "";
  add("retransmits", traffic.retransmits);
  add("naks", traffic.naks);
  add("cnps", traffic.cnps);
  const uint64_t flows = add("flows", Sum(captures, [](const Tally& t) { return t.flow_count; }));
  if (flows != 0) result.tables.push_back(FlowTable(captures));
  return fmt::format("; {}, {}", Count(traffic.retransmits, "retransmit"),
                     Count(traffic.naks, "NAK"));
}

std::string WhySkipped(const Captures& captures, const std::string& unchecked) {
  if (!unchecked.empty()) return unchecked;
  if (Sum(captures, [](const Tally& tally) { return tally.traffic.packets; }) != 0) {
    return "the capture has no RC or UC packets";
  }
  return fmt::format("no RDMA packets among {} of {}",
                     Count(Sum(captures, [](const Tally& tally) { return tally.frames; }), "frame"),
                     captures.tallies.front().link);
}

}  // namespace

Result Judge(const Captures& captures, Rule rule) {
  const uint64_t checked = Sum(captures, [&](const Tally& t) { return t.rules[rule].checked; });
  const uint64_t failed = Sum(captures, [&](const Tally& t) { return t.rules[rule].failed; });
  const uint64_t warned = Sum(captures, [&](const Tally& t) { return t.rules[rule].warned; });
  Result result;
  const std::string figures = AddFigures(captures, rule, result);
  const std::string unchecked = AddUnchecked(captures, rule, result);
  if (checked == 0) {
    result.reason = WhySkipped(captures, unchecked);
    return result;
  }

  result.status = failed != 0 ? Status::kFail : warned != 0 ? Status::kWarn : Status::kPass;
  result.violations = failed + warned;
  AddWitnesses(captures, rule, &RuleTally::failures, result);
  AddWitnesses(captures, rule, &RuleTally::warnings, result);
  const RuleWording& wording = kRuleWordings[rule];
  const std::string all = Count(checked, wording.noun);
  result.summary = result.violations == 0 ? fmt::format("{} {}", all, wording.holds)
                                          : fmt::format("{} of {} {}", Grouped(result.violations),
                                                        all, wording.broken);
  result.summary += figures + (unchecked.empty() ? "" : "; ") + unchecked;
  if (result.status == Status::kWarn) {
    result.advice =
        "Packets missing from the capture would explain this. See whether the capturing tool "
        "reported drops, and give it a larger buffer (tcpdump -B).";
  }
  return result;
}

}  // namespace ibverify::packets
