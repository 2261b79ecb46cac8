#include "hw_tests/flow_health/slow_transfer.h"

#include <iostream>
#include <iterator>
#include <thread>

#include "hw_tests/rigs/registry.h"
#include "hw_tests/verbs/agent/capture.h"
#include "hw_tests/verbs/agent/endpoint.h"
#include "hw_tests/verbs/records.h"

namespace ibverify {
namespace {

using verbs::BytesRecord;
using verbs::FindBytes;
using verbs::FindRecord;
using verbs::Record;

// What each agent reads from its standard input.
struct Script {
  static std::string Text(const SlowTransfer& transfer, const Host& host) {
    const std::vector<int> ports{static_cast<int>(host.port),
                                 host.gid_index ? static_cast<int>(*host.gid_index) : -1};
    return Record("transfer", std::vector{transfer}) + BytesRecord("device", host.device) +
           BytesRecord("address", host.address) + Record("ports", ports);
  }

  Script() {
    const std::string text(std::istreambuf_iterator<char>(std::cin), {});
    const std::vector<int> ports = FindRecord<int>(text, "ports");
    transfer = FindRecord<SlowTransfer>(text, "transfer").at(0);
    orders.host = {.device = FindBytes(text, "device"),
                   .port = static_cast<unsigned>(ports.at(0)),
                   .address = FindBytes(text, "address")};
    if (ports.at(1) >= 0) orders.host.gid_index = ports[1];
    orders.messages.resize(transfer.messages);
  }

  SlowTransfer transfer;
  verbs::Orders orders;
};

// A queue pair that moves one small buffer.
class End {
 public:
  End(const verbs::Orders& orders, verbs::SideChannel& channel) : endpoint(orders, channel) {}

  void PostSend() {
    ibv_send_wr request{.sg_list = &list_, .num_sge = 1, .opcode = IBV_WR_SEND};
    ibv_send_wr* refused = nullptr;
    verbs::Succeed(ibv_post_send(endpoint.qp(), &request, &refused), "ibv_post_send");
  }
  void PostReceive() {
    ibv_recv_wr request{.sg_list = &list_, .num_sge = 1};
    ibv_recv_wr* refused = nullptr;
    verbs::Succeed(ibv_post_recv(endpoint.qp(), &request, &refused), "ibv_post_recv");
  }
  void Complete(size_t count) const {
    const auto require_success = [](const ibv_wc& done) {
      if (done.status != IBV_WC_SUCCESS) throw std::runtime_error(ibv_wc_status_str(done.status));
    };
    if (endpoint.Poll(count, require_success) < count) throw std::runtime_error("no completion");
  }
  void Sleep(std::chrono::milliseconds time) {
    const auto start = std::chrono::steady_clock::now();
    std::this_thread::sleep_for(time);
    slept += std::chrono::steady_clock::now() - start;
  }

  const verbs::Endpoint endpoint;
  std::chrono::duration<double> slept{};

 private:
  std::vector<uint8_t> buffer_ = std::vector<uint8_t>(256);
  verbs::Owned<ibv_mr> region_ = endpoint.Register(buffer_);
  ibv_sge list_{reinterpret_cast<uintptr_t>(buffer_.data()), 256, region_->lkey};
};

// The arguments are the receiver's address and TCP port.
int Send(const std::vector<std::string>& arguments) {
  Script script;
  script.orders.responder_address = arguments.at(0);
  verbs::SideChannel channel(arguments[0], arguments.at(1));
  End end(script.orders, channel);
  verbs::Capture capture(script.orders.host, end.endpoint.connection());
  channel.Meet();
  for (uint32_t i = 0; i < script.transfer.messages; ++i) {
    if (i > 0) end.Sleep(script.transfer.before_each_send);
    end.PostSend();
    end.Complete(1);
  }
  channel.Meet();
  std::cout << Record("slept", std::vector{end.slept.count()})
            << BytesRecord("pcap", capture.Finish());
  return 0;
}

int Receive(const std::vector<std::string>&) {
  const Script script;
  const SlowTransfer& transfer = script.transfer;
  verbs::SideChannel channel(script.orders.host.address, [](const std::string& port) {
    std::cout << BytesRecord("port", port) << std::flush;
  });
  End end(script.orders, channel);
  const uint32_t late = transfer.before_each_receive.count() > 0 ? transfer.messages : 0;
  for (uint32_t i = late; i < transfer.messages; ++i) end.PostReceive();
  channel.Meet();
  for (uint32_t i = 0; i < late; ++i) {
    end.Sleep(transfer.before_each_receive);
    end.PostReceive();
  }
  end.Complete(transfer.messages);
  channel.Meet();
  std::cout << Record("slept", std::vector{end.slept.count()});
  return 0;
}

const bool kRegistered =
    RegisterAgent({"slow-sender", Send}) && RegisterAgent({"slow-receiver", Receive});

}  // namespace

SlowTransferReport RunSlowTransfer(Rig& rig, const SlowTransfer& transfer) {
  const std::vector<Host> hosts = rig.hosts();
  const auto start = [&](const Host& host, const char* agent, std::vector<std::string> arguments) {
    ProcessSpec spec = rig.Agent(host, agent, std::move(arguments));
    spec.input = Script::Text(transfer, host);
    return rig.Start(host, spec);
  };
  const std::unique_ptr<Job> receiver = start(hosts.at(1), "slow-receiver", {});
  std::string port;
  WaitUntil(
      [&] { return !(port = FindBytes(receiver->Out(), "port")).empty() || !receiver->Running(); });
  if (port.empty()) OutputOf(receiver->Wait(Duration(0)), "the receiver");
  const std::string sent = OutputOf(
      start(hosts[0], "slow-sender", {hosts[1].address, port})->Wait(kPatience), "the sender");
  const std::string received = OutputOf(receiver->Wait(kPatience), "the receiver");
  return {FindBytes(sent, "pcap"),
          FindRecord<double>(sent, "slept").at(0) + FindRecord<double>(received, "slept").at(0)};
}

}  // namespace ibverify
