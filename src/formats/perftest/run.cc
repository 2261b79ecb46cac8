#include "src/formats/perftest/run.h"

#include <fmt/core.h>

#include "src/formats/input/scanner.h"

namespace ibverify {

PerftestKind PerftestSetup::Kind() const {
  if (Scanner(test).SkipPast("BW")) return PerftestKind::kBandwidth;
  return Scanner(test).SkipPast("Latency") ? PerftestKind::kLatency : PerftestKind::kUnknown;
}

std::string PerftestSetup::Label() const {
  std::string label = test.empty() ? "perftest" : test;
  const auto add = [&](std::string_view before, const std::string& value,
                       std::string_view after = "") {
    if (!value.empty() && value != "0") label += fmt::format(", {}{}{}", before, value, after);
  };
  add("", device);
  add("", collective);
  add("", link_type);
  add("", connection);
  add("MTU ", mtu);
  add("", queue_pairs, queue_pairs == "1" ? " QP" : " QPs");
  add("TX depth ", tx_depth);
  add("post list ", post_list);
  add("inline ", inline_bytes);
  add("", outstanding_reads, " reads");
  if (Scanner(shared_receive_queue).Take("ON")) label += ", SRQ";
  if (Scanner(dual_port).Take("ON")) label += ", dual port";
  if (mean_latency) label += ", mean";
  return label;
}

}  // namespace ibverify
