#include "hw_tests/verbs/transfer.h"

#include <fmt/core.h>
#include <zlib.h>

#include <ostream>
#include <random>

#include "hw_tests/rigs/keep_for_test/keep_for_test.h"
#include "hw_tests/verbs/records.h"

namespace ibverify::verbs {
namespace {

std::unique_ptr<Job> StartEnd(Rig& rig, const Host& host, const std::string& agent,
                              const std::string& orders, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(),
                   {host.device, std::to_string(host.port),
                    host.gid_index ? std::to_string(*host.gid_index) : "-", host.address});
  ProcessSpec spec = rig.Agent(host, agent, std::move(arguments));
  spec.input = orders;
  return rig.Start(host, spec);
}

}  // namespace

TransferReport RunTransfer(Rig& rig, const TransferOptions& options,
                           const std::vector<Message>& messages) {
  const std::vector<Host> hosts = rig.hosts();
  const std::string orders = Record("options", std::vector{options}) + Record("messages", messages);
  const std::unique_ptr<Job> responder = StartEnd(rig, hosts.at(1), "verbs-responder", orders, {});
  std::string port;
  WaitUntil([&] {
    return !(port = FindBytes(responder->Out(), "port")).empty() || !responder->Running();
  });
  if (port.empty()) OutputOf(responder->Wait(Duration(0)), "the responder");

  ProcessResult requester =
      StartEnd(rig, hosts[0], "verbs-requester", orders, {hosts[1].address, port})->Wait(kPatience);
  // Whichever failed first, the other then fails too.
  if (!requester.ok()) requester.err += responder->Wait(std::chrono::seconds(5)).err;
  const std::string sent = OutputOf(std::move(requester), "the requester");
  const std::string received = OutputOf(responder->Wait(kPatience), "the responder");

  TransferReport report{.connection = FindRecord<Connection>(sent, "connection").at(0),
                        .remote_buffers = FindRecord<RemoteBuffer>(sent, "buffers"),
                        .completions = FindRecord<ibv_wc_status>(sent, "completions"),
                        .receives = FindRecord<Arrival>(received, "receives"),
                        .one_sided = FindRecord<Arrival>(received, "writes"),
                        .pcap = FindBytes(sent, "pcap")};
  if (options.capture) KeepForTest("capture.pcap", report.pcap);
  for (const Arrival& read : FindRecord<Arrival>(sent, "reads")) report.one_sided.push_back(read);
  if (options.ipoib_ring > 0) report.ipoib = FindRecord<IpoibCounts>(received, "ipoib").at(0);
  return report;
}

std::vector<uint8_t> Payload(uint32_t index, uint32_t size) {
  std::minstd_rand random(index + 1);
  std::vector<uint8_t> bytes(size);
  for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(random() >> 8);
  return bytes;
}

uint32_t Crc(std::span<const uint8_t> bytes, uint32_t so_far) {
  return bytes.empty() ? so_far : crc32_z(so_far, bytes.data(), bytes.size());
}

std::string InterfaceFile(const Host& host) {
  return fmt::format("/sys/class/infiniband/{}/ports/{}/gid_attrs/ndevs/{}", host.device, host.port,
                     host.gid_index.value_or(0));
}

std::ostream& operator<<(std::ostream& out, const Arrival& arrival) {
  return out << fmt::format("{{{}, {} bytes, crc {:08x}, {} stray, immediate {}}}",
                            ibv_wc_status_str(arrival.status), arrival.length, arrival.crc,
                            arrival.stray_bytes, arrival.immediate);
}

}  // namespace ibverify::verbs
