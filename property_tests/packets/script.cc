#include "property_tests/packets/script.h"

#include <fmt/format.h>

#include "src/formats/capture/pcap_writer.h"

namespace ibverify::model::script {
namespace {

std::string OutcomeAsWritten(const Script& script) {
  const Verdict verdict = Play(script);
  std::vector<std::string> words;
  for (const Result* result : {&verdict.length, &verdict.sequence}) {
    for (const Witness& found : result->witnesses) {
      words.push_back(fmt::format("{}@{}", found.key.substr(0, found.key.find(' ')),
                                  fmt::join(found.frames, ",")));
    }
  }
  for (const Result* result : {&verdict.length, &verdict.sequence}) {
    for (const Metric& metric : result->metrics) {
      const size_t name = metric.name.find('_') + 1;
      const bool shown = name != 0 || metric.name == "retransmits" || metric.name == "naks";
      if (!shown || metric.value == 0) continue;
      const bool of_length = result == &verdict.length && metric.name.ends_with("cut");
      words.push_back(fmt::format("{}{}={}", of_length ? "length-" : "", metric.name.substr(name),
                                  metric.value));
    }
  }
  return fmt::format("{}", fmt::join(words, " "));
}

}  // namespace

Verdict Play(const Script& script) {
  std::string file = capture::PcapHeader(LinkTypeOf(Wire::kRoceIpv4));
  microseconds time{};
  for (const Step& step : script) {
    WireFrame frame = FrameOf(step.sent, Wire::kRoceIpv4);
    frame.bytes[frame.bth] = step.opcode.value_or(frame.bytes[frame.bth]);
    for (const auto& [offset, byte] : step.bytes) frame.bytes[frame.bth + offset] = byte;
    frame.bytes[frame.network + (step.sent.is_answer ? 15 : 19)] = step.responder;
    Reseal(frame, Wire::kRoceIpv4);
    capture::AppendPcapRecord(file, time += step.wait, frame.bytes,
                              step.cut ? frame.bth + 12 : SIZE_MAX);
  }
  return VerdictOn(file);
}

std::string Outcome(const Script& script) {
  std::string outcome = OutcomeAsWritten(script);
  const uint32_t shift = kWrap - 1 - script.front().sent.fields.psn;
  const std::string wrapped = OutcomeAsWritten(script.With(
      [&](Step& step) { step.sent.fields.psn = (step.sent.fields.psn + shift) % kWrap; }));
  if (wrapped != outcome) outcome += fmt::format(" (but where PSNs wrap: {})", wrapped);
  return outcome;
}

}  // namespace ibverify::model::script
