#include "hw_tests/verbs/ingress_filters.h"

#include <fmt/core.h>

#include <sstream>

#include "hw_tests/verbs/transfer.h"
#include "src/formats/input/scanner.h"

namespace ibverify::verbs {

IngressFilters::IngressFilters(Rig& rig, const Host& host) : rig_(rig), host_(host) {
  std::istringstream(OutputOf(rig.Run(host, {.words = {"cat", InterfaceFile(host)}}),
                              "finding the interface of " + host.device)) >>
      interface_;
  Tc(fmt::format("qdisc add dev {} ingress\n", interface_));
  remove_.emplace([this] { Tc(fmt::format("qdisc delete dev {} ingress\n", interface_)); });
}

void IngressFilters::DropOnce(uint32_t psn) {
  // The PSN follows 20 bytes of IP, 8 of UDP and 8 of the BTH.
  Tc(
      fmt::format("filter add dev {} ingress protocol ip u32 match ip protocol 17 0xff "
                  "match ip dport 4791 0xffff match u32 {:#x} 0xffffff at 36 action drop random "
                  "determ pass 2\n",
                  interface_, psn));
}

uint64_t IngressFilters::Dropped() {
  const std::string shown = Tc(fmt::format("filter show dev {} ingress\n", interface_));
  Scanner scan(shown);
  uint64_t dropped = 0;
  do {
    if (uint64_t count = 0; scan.SkipPast("(dropped") && scan.Decimal(count)) dropped += count;
  } while (scan.NextLine());
  return dropped;
}

void IngressFilters::AddIdleRules(unsigned count) {
  std::string commands;
  for (unsigned i = 0; i < count; ++i) {
    commands += fmt::format(
        "filter add dev {} ingress protocol ip priority 1 u32 match ip protocol 253 0xff\n",
        interface_);
  }
  Tc(commands);
}

std::string IngressFilters::Tc(const std::string& commands) {
  return OutputOf(
      rig_.Run(host_, {.words = {"tc", "-statistics", "-batch", "-"}, .input = commands}),
      "tc on " + host_.name);
}

}  // namespace ibverify::verbs
