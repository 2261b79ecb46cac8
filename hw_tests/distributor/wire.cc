#include "hw_tests/distributor/wire.h"

#include <infiniband/umad.h>
#include <infiniband/umad_types.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "hw_tests/equipment/settings.h"
#include "hw_tests/rigs/registry.h"
#include "src/formats/capture/pcap_writer.h"

namespace ibverify {
namespace {

constexpr int kTimeoutMs = 10'000;
constexpr int kPermissiveLid = 0xFFFF;
constexpr uint32_t kInfiniBandLinkType = 247;

// Reads SMPs on standard input, and writes the answer to each, or zeros, on standard output.
int Relay(const std::vector<std::string>& arguments) {
  umad_init();
  const int descriptor = umad_open_port(arguments.at(0).c_str(), std::stoi(arguments.at(1)));
  const int agent = umad_register(descriptor, UMAD_CLASS_SUBN_DIRECTED_ROUTE, 1, 0, nullptr);
  if (agent < 0) throw std::runtime_error("cannot send SMPs from " + arguments.at(0));
  for (Mad mad; std::fread(mad.data(), mad.size(), 1, stdin) == 1;) {
    std::vector<uint8_t> packet(umad_size() + mad.size());
    std::memcpy(umad_get_mad(packet.data()), mad.data(), mad.size());
    umad_set_addr(packet.data(), kPermissiveLid, 0, 0, 0);
    int length = mad.size();
    if (umad_send(descriptor, agent, packet.data(), length, kTimeoutMs, 0) < 0 ||
        umad_recv(descriptor, packet.data(), &length, 2 * kTimeoutMs) < 0) {
      throw std::runtime_error("libibumad gives neither an answer nor a timeout");
    }
    mad = {};
    if (umad_status(packet.data()) == 0) {
      std::memcpy(mad.data(), umad_get_mad(packet.data()), mad.size());
    }
    std::fwrite(mad.data(), mad.size(), 1, stdout);
  }
  return umad_close_port(descriptor);
}

const bool kRegistered = RegisterAgent({.name = "smp-relay", .run = Relay});

}  // namespace

Wire::Wire(Rig& rig, Host host) : rig_(rig), host_(std::move(host)) {}

std::vector<std::optional<Mad>> Wire::Send(const std::vector<Mad>& smps,
                                           const std::string& quirks) {
  ProcessSpec relay = rig_.Agent(host_, "smp-relay", {host_.device, std::to_string(host_.port)});
  relay.environment[kQuirksVariable] = quirks;
  for (const Mad& smp : smps) relay.input.append(smp.begin(), smp.end());
  const std::string bytes = OutputOf(rig_.Run(host_, relay), "the SMP relay");
  if (bytes.size() != relay.input.size()) throw std::runtime_error("the SMP relay lost count");
  std::vector<std::optional<Mad>> answers(smps.size());
  for (size_t i = 0; i < smps.size(); ++i) {
    Capture(smps[i]);
    Mad answer;
    std::memcpy(answer.data(), &bytes[i * answer.size()], answer.size());
    if (answer == Mad{}) continue;
    answers[i] = answer;
    Capture(answer);
  }
  return answers;
}

void Wire::Capture(const Mad& mad) {
  constexpr size_t kHeaders = 28;  // LRH, BTH and DETH.
  constexpr size_t kCrcs = 6;
  constexpr uint8_t kWords = (kHeaders + sizeof(Mad) + 4) / 4;
  // On VL15 between permissive LIDs; a UD Send Only to QP 0.
  std::vector<uint8_t> frame{0xF0, 0x02, 0xFF, 0xFF, 0, kWords, 0xFF, 0xFF, 0x64, 0, 0xFF, 0xFF};
  frame.resize(kHeaders + mad.size() + kCrcs);
  std::ranges::copy(mad, frame.begin() + kHeaders);
  // The upper half of the transaction id is filled in on the way out, where we do not see it.
  std::fill_n(frame.begin() + kHeaders + offsetof(umad_hdr, tid), 4, 0);
  capture::AppendPcapRecord(records_, {}, frame);
}

std::string Wire::TakeCapture() {
  return capture::PcapHeader(kInfiniBandLinkType) + std::exchange(records_, {});
}

}  // namespace ibverify
