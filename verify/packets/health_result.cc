#include "verify/packets/health_result.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace ibverify::packets {
namespace {

struct EventWording {
  Event event;
  std::string_view metric;
  std::string_view noun;
  std::string_view column;
  std::string_view advice;
};

constexpr std::array<EventWording, kEventCount> kEvents{{
    {Event::kFatalNak, "fatal_naks", "fatal NAK", "fatal NAKs",
     "A fatal NAK ends its connection: check the key, address, length and access rights of the "
     "request that it names."},
    {Event::kStall, "stalls", "stall", "stalls",
     "A stall usually follows a lost packet or answer: look for discards on the path, and check "
     "that PFC is on for this priority at every hop."},
    {Event::kTimeout, "timeouts", "retransmit timeout", "timeouts", ""},
    {Event::kRnrNak, "rnr_naks", "RNR NAK", "RNR NAKs",
     "RNR NAKs mean that the receiver had posted no buffer: post more receives, and sooner."},
    {Event::kSequenceNak, "sequence_naks", "sequence NAK", "sequence NAKs", ""},
    {Event::kPause, "pauses", "pause frame", "pauses",
     "Pause frames mean that a buffer was full: look for a slow receiver or an overloaded link."},
    {Event::kCnp, "cnps", "CNP", "CNPs",
     "CNPs mean that a switch's queue was long: look for a link that several senders share."},
    {Event::kEcnMark, "ecn_marked", "ECN mark", "ECN marks", ""},
}};

struct WaitWording {
  Wait wait;
  std::string_view metric;
  std::string_view cause;
};

constexpr std::array<WaitWording, 7> kWaits{{
    {Wait::kRnr, "rnr_wait_seconds", "RNR waits"},
    {Wait::kTimeout, "timeout_seconds", "retransmit timeouts"},
    {Wait::kPause, "pause_seconds", "pauses"},
    {Wait::kLossRecovery, "loss_recovery_seconds", "loss recovery"},
    {Wait::kAnswer, "answer_wait_seconds", "waits for an answer"},
    {Wait::kInsideMessage, "inside_message_seconds", "gaps inside a message"},
    {Wait::kNothingToSend, "nothing_to_send_seconds", "a sender with nothing to send"},
}};

std::string_view CauseOf(Wait wait) { return kWaits[static_cast<size_t>(wait)].cause; }

std::string FatalNakName(uint8_t syndrome) {
  constexpr std::array kNames{"an invalid request", "a remote access error",
                              "a remote operational error", "an invalid RD request"};
  const size_t code = (syndrome & 31) - 1;
  return code < kNames.size() ? kNames[code] : fmt::format("the reserved code {}", code + 1);
}

std::string TimeText(double seconds) {
  if (seconds >= 100) return fmt::format("{:.0f} s", seconds);
  if (seconds >= 0.9995) return fmt::format("{:.3g} s", seconds);
  return seconds >= 0.9995e-3 ? fmt::format("{:.3g} ms", seconds * 1e3)
                              : fmt::format("{:.3g} us", seconds * 1e6);
}

double Gbps(uint64_t bytes, double seconds) {
  return seconds > 0 ? static_cast<double>(bytes) * 8e-9 / seconds : 0;
}

std::string RateText(double gbps) {
  if (gbps >= 1) return fmt::format("{:.4g} Gb/s", gbps);
  return gbps >= 1e-3 ? fmt::format("{:.4g} Mb/s", gbps * 1e3)
                      : fmt::format("{:.4g} kb/s", gbps * 1e6);
}

double MeanMicroseconds(const AckLatency& latency) {
  return latency.samples == 0 ? 0 : 1e6 * latency.seconds / static_cast<double>(latency.samples);
}

std::vector<Incidents<Wait>::Entry> WorstFirst(const Incidents<Wait>& waits) {
  std::vector<Incidents<Wait>::Entry> entries = waits.entries;
  std::ranges::stable_sort(entries, std::greater(), &Incidents<Wait>::Entry::seconds);
  return entries;
}

// "10 stalls, 50 RNR NAKs", with `where` of each one's first frame after it.
template <class Where>
std::string EventsText(const Health& health, Where where) {
  std::vector<std::string> parts;
  for (const EventWording& wording : kEvents) {
    const auto entry = health.events[wording.event];
    if (entry.count == 0 || wording.event == Event::kTimeout) continue;
    parts.push_back(Count(entry.count, wording.noun) + where(entry));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string MainCauseText(const Health& health) {
  const auto waits = WorstFirst(health.waits);
  if (waits.empty()) return "";
  return fmt::format("; main cause of idle time: {} ({})", CauseOf(waits[0].kind),
                     TimeText(waits[0].seconds));
}

Witness WitnessOf(const FlowHealth& flow, const Tally& tally, bool name_file) {
  const Health& health = flow.health;
  std::string events = EventsText(health, [&](const Incidents<Event>::Entry& entry) {
    return fmt::format(" ({}{})", entry.count > 1 ? "from " : "", tally.FrameName(entry.frame));
  });
  if (events.empty()) events = "RNR NAKs, counted under another flow with the same PSNs";
  const std::string label = name_file ? fmt::format("{}: {}", tally.file, flow.name) : flow.name;
  const std::string died = health.fatal_syndrome != 0
                               ? fmt::format("died of {}; ", FatalNakName(health.fatal_syndrome))
                               : "";
  Witness witness{.text = fmt::format("{}: {}{}{}", label, died, events, MainCauseText(health)),
                  .key = label};
  // A waiver for one kind of trouble must not cover another, nor more of the same.
  for (const EventWording& wording : kEvents) {
    const uint64_t count = health.events[wording.event].count;
    if (count == 0 || !Health::IsUnhealthy(wording.event)) continue;
    witness.key += fmt::format(" {}", wording.metric);
    witness.size += count;
  }
  for (const auto& wait : WorstFirst(health.waits)) {
    witness.steps.push_back(fmt::format(
        "{}: {}, {:.0f}% of the flow's time; the longest, {}, ends at {}", CauseOf(wait.kind),
        TimeText(wait.seconds), 100 * wait.seconds / std::max(flow.seconds, wait.seconds),
        TimeText(wait.longest), tally.FrameName(wait.frame)));
  }
  if (flow.ends_unanswered)
    witness.steps.push_back("the capture shows no answer to its last resend");
  std::string& figures = witness.steps.emplace_back(fmt::format(
      "goodput {} over {}", RateText(Gbps(health.bytes, flow.seconds)), TimeText(flow.seconds)));
  if (health.ack_latency.samples != 0) {
    figures += fmt::format("; ACK latency {} on average, {} at most",
                           TimeText(MeanMicroseconds(health.ack_latency) / 1e6),
                           TimeText(health.ack_latency.longest));
  }
  std::vector<uint64_t> frames = health.frames;
  std::ranges::sort(frames);
  frames.erase(std::unique(frames.begin(), frames.end()), frames.end());
  witness.frames = tally.NumbersInFile(frames);
  return witness;
}

Table TimelineTable(const Tally& tally) {
  const Timeline& timeline = tally.health.timeline;
  const double step = Seconds(timeline.step);
  Table table{.name = "timeline: " + tally.file, .columns = {"seconds", "goodput Gb/s"}};
  for (const Timeline::Step& counts : timeline.steps) {
    const double start = step * static_cast<double>(table.rows.size());
    table.rows.push_back({fmt::format("{:.6f}", start), {Gbps(counts.bytes, step)}});
  }
  for (const EventWording& wording : kEvents) {
    // A stall shows as the timeout that ends it, or as a gap in the goodput.
    if (wording.event == Event::kStall || tally.health.total.events[wording.event].count == 0)
      continue;
    table.columns.emplace_back(wording.column);
    for (size_t row = 0; row < table.rows.size(); ++row) {
      const uint64_t count = timeline.steps[row].events[static_cast<size_t>(wording.event)];
      table.rows[row].values.push_back(static_cast<double>(count));
    }
  }
  return table;
}

Table FlowTable(const Captures& captures, const Health& total) {
  Table table{.name = "flow health",
              .columns = {"flow", "seconds", "goodput Gb/s", "mean ACK usec", "longest ACK usec"}};
  const auto waits = WorstFirst(total.waits);
  for (const EventWording& wording : kEvents) table.columns.emplace_back(wording.column);
  for (const auto& wait : waits) table.columns.push_back(fmt::format("{}, s", CauseOf(wait.kind)));
  for (const Tally& tally : captures.tallies) {
    const std::vector<FlowHealth>& flows = tally.health.worst_flows;
    for (const FlowHealth& flow :
         std::span(flows).first(std::min(flows.size(), kMaxFlowSummaries))) {
      const Health& health = flow.health;
      Table::Row row{captures.Labelled(tally.file, flow.name),
                     {flow.seconds, Gbps(health.bytes, flow.seconds),
                      MeanMicroseconds(health.ack_latency), 1e6 * health.ack_latency.longest}};
      for (const EventWording& wording : kEvents) {
        row.values.push_back(static_cast<double>(health.events[wording.event].count));
      }
      for (const auto& wait : waits) row.values.push_back(health.waits[wait.kind].seconds);
      table.rows.push_back(std::move(row));
    }
  }
  return table;
}

void AddTables(const Captures& captures, const Health& total, Result& result) {
  for (const Tally& tally : captures.tallies) {
    constexpr size_t kMostTimelines = 64;
    if (tally.health.flow_count != 0 && result.tables.size() < kMostTimelines) {
      result.tables.push_back(TimelineTable(tally));
    }
  }
  Table idle{.name = "idle time", .columns = {"cause", "seconds"}};
  for (const auto& wait : WorstFirst(total.waits)) {
    idle.rows.push_back({std::string(CauseOf(wait.kind)), {wait.seconds}});
  }
  if (!idle.rows.empty()) result.tables.push_back(std::move(idle));
  result.tables.push_back(FlowTable(captures, total));
}

void AddMetrics(const CaptureHealth& all, Result& result) {
  const auto add = [&](std::string_view name, auto value) {
    result.metrics.push_back({std::string(name), static_cast<double>(value)});
  };
  add("flows", all.flow_count);
  for (const EventWording& wording : kEvents)
    add(wording.metric, all.total.events[wording.event].count);
  add("goodput_gbps", Gbps(all.total.bytes, all.seconds));
  if (all.total.ack_latency.samples != 0) {
    add("ack_latency_usec", MeanMicroseconds(all.total.ack_latency));
    add("longest_ack_latency_usec", 1e6 * all.total.ack_latency.longest);
  }
  for (const WaitWording& wording : kWaits)
    add(wording.metric, all.total.waits[wording.wait].seconds);
  if (all.unread_answers != 0) add("unchecked_cut", all.unread_answers);
}

std::string AdviceFor(const Health& health) {
  std::vector<std::string_view> advice;
  for (const EventWording& wording : kEvents) {
    if (health.events[wording.event].count != 0 && !wording.advice.empty()) {
      advice.push_back(wording.advice);
    }
  }
  return fmt::format("{}", fmt::join(advice, " "));
}

}  // namespace

Result JudgeHealth(const Captures& captures) {
  CaptureHealth all;
  std::vector<std::pair<const FlowHealth*, const Tally*>> unhealthy;
  for (const Tally& tally : captures.tallies) {
    const CaptureHealth& health = tally.health;
    all.flow_count += health.flow_count;
    all.unhealthy_count += health.unhealthy_count;
    all.unread_answers += health.unread_answers;
    all.seconds += health.seconds;
    all.total.Add(health.total);
    for (const FlowHealth& flow : health.worst_flows) {
      if (flow.health.IsUnhealthy()) unhealthy.emplace_back(&flow, &tally);
    }
  }
  if (all.flow_count == 0) return Skipped("the capture has no packets of a data queue pair");
  if (all.unhealthy_count == 0 && all.unread_answers != 0) {
    return Skipped(
        fmt::format("{} cut before the byte that tells an ACK from a NAK; capture at "
                    "least 128 bytes of each frame",
                    Count(all.unread_answers, "answer is", "answers are")));
  }

  Result result{.status = unhealthy.empty() ? Status::kPass : Status::kWarn,
                .violations = all.unhealthy_count};
  std::ranges::stable_sort(unhealthy, std::greater(),
                           [](const auto& entry) { return entry.first->health.Gravity(); });
  unhealthy.resize(std::min(unhealthy.size(), kMaxWitnesses));
  for (const auto& [flow, tally] : unhealthy) {
    result.witnesses.push_back(WitnessOf(*flow, *tally, captures.tallies.size() > 1));
  }
  const std::string flows = Count(all.flow_count, "flow");
  const std::string events = EventsText(all.total, [](const auto&) { return std::string(); });
  result.summary = fmt::format("{}, at {}{}{}{}",
                               unhealthy.empty() ? flows + " not held back"
                                                 : fmt::format("{} of {} held back or ended",
                                                               Grouped(all.unhealthy_count), flows),
                               RateText(Gbps(all.total.bytes, all.seconds)),
                               events.empty() ? "" : "; ", events, MainCauseText(all.total));
  if (!unhealthy.empty()) result.advice = AdviceFor(all.total);
  AddMetrics(all, result);
  AddTables(captures, all.total, result);
  return result;
}

}  // namespace ibverify::packets
