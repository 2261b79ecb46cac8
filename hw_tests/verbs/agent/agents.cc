// The two ends of a transfer, as they run on the hosts. They only report what
// they saw; the test judges it.
#include <iostream>
#include <iterator>

#include "hw_tests/rigs/registry.h"
#include "hw_tests/verbs/agent/capture.h"
#include "hw_tests/verbs/agent/ipoib_ring.h"
#include "hw_tests/verbs/agent/scattered_buffer.h"
#include "hw_tests/verbs/records.h"

namespace ibverify::verbs {
namespace {

// A receive has room to spare, which must stay untouched.
constexpr uint32_t kSpareRoom = 7;

// The arguments are DEVICE PORT GID|- ADDRESS, and for a requester RESPONDER TCP_PORT.
Orders ReadOrders(const std::vector<std::string>& arguments) {
  const std::string input(std::istreambuf_iterator<char>(std::cin), {});
  Orders orders{.host = {.device = arguments.at(0),
                         .port = static_cast<unsigned>(std::stoul(arguments.at(1))),
                         .address = arguments.at(3)},
                .responder_address = arguments.size() > 4 ? arguments[4] : "",
                .options = FindRecord<TransferOptions>(input, "options").at(0),
                .messages = FindRecord<Message>(input, "messages")};
  if (arguments[2] != "-") orders.host.gid_index = std::stoul(arguments[2]);
  return orders;
}

void PostSend(ibv_qp* qp, uint32_t index, const Message& message, ScatteredBuffer& buffer,
              const RemoteBuffer& remote) {
  ibv_send_wr request{.wr_id = index,
                      .sg_list = buffer.list().data(),
                      .num_sge = static_cast<int>(buffer.list().size()),
                      .opcode = message.opcode,
                      .send_flags = message.solicited ? unsigned{IBV_SEND_SOLICITED} : 0};
  request.imm_data = htobe32(index);
  request.wr.rdma = {remote.address, remote.rkey};
  ibv_send_wr* refused = nullptr;
  Succeed(ibv_post_send(qp, &request, &refused), "ibv_post_send");
}

void PostReceive(ibv_qp* qp, uint32_t index, std::span<ibv_sge> list) {
  ibv_recv_wr request{
      .wr_id = index, .sg_list = list.data(), .num_sge = static_cast<int>(list.size())};
  ibv_recv_wr* refused = nullptr;
  Succeed(ibv_post_recv(qp, &request, &refused), "ibv_post_recv");
}

// The requester learns the responder's, which also tells it to begin.
void SwapBuffers(SideChannel& channel, std::vector<RemoteBuffer>& buffers) {
  channel.SwapBytes(buffers.data(), buffers.size() * sizeof(RemoteBuffer));
}

int Request(const std::vector<std::string>& arguments) {
  const Orders orders = ReadOrders(arguments);
  const std::vector<Message>& messages = orders.messages;
  SideChannel channel(orders.responder_address, arguments.at(5));
  const Endpoint endpoint(orders, channel);
  std::vector<ScatteredBuffer> buffers;
  for (uint32_t i = 0; i < messages.size(); ++i) {
    buffers.emplace_back(endpoint, messages[i].size, messages[i].requester_parts);
    if (!messages[i].is_read()) buffers[i].Fill(Payload(i, messages[i].size));
  }
  std::optional<Capture> capture;
  if (orders.options.capture) capture.emplace(orders.host, endpoint.connection());
  std::vector<RemoteBuffer> remote(messages.size());
  SwapBuffers(channel, remote);

  for (uint32_t i = 0; i < messages.size(); ++i) {
    PostSend(endpoint.qp(), i, messages[i], buffers[i], remote[i]);
  }
  std::vector<ibv_wc_status> completions;
  std::vector<Arrival> reads;
  endpoint.Poll(messages.size(), [&](const ibv_wc& done) {
    if (done.wr_id != completions.size()) throw std::runtime_error("a completion is out of order");
    completions.push_back(done.status);
    const Message& message = messages.at(done.wr_id);
    if (message.is_read()) reads.push_back(buffers[done.wr_id].Inspect(message.size));
  });
  channel.Meet();

  std::cout << Record("connection", std::vector{endpoint.connection()}) << Record("buffers", remote)
            << Record("completions", completions) << Record("reads", reads);
  if (capture) std::cout << BytesRecord("pcap", capture->Finish());
  return 0;
}

void RespondAsIpoib(const Orders& orders, const Endpoint& endpoint, SideChannel& channel) {
  std::vector<RemoteBuffer> none(orders.messages.size());
  const IpoibOutcome outcome =
      ReceiveAsIpoib(endpoint, orders, [&] { SwapBuffers(channel, none); });
  channel.Meet();
  std::cout << Record("receives", outcome.packets) << Record("ipoib", std::vector{outcome.counts});
}

void RespondPlainly(const Orders& orders, const Endpoint& endpoint, SideChannel& channel) {
  const std::vector<Message>& messages = orders.messages;
  std::vector<ScatteredBuffer> buffers;
  std::vector<RemoteBuffer> remote;
  size_t posted = 0;
  for (uint32_t i = 0; i < messages.size(); ++i) {
    const Message& message = messages[i];
    ScatteredBuffer& buffer =
        message.is_send()
            ? buffers.emplace_back(endpoint, message.size + kSpareRoom, message.responder_parts)
            : buffers.emplace_back(endpoint, message.size, 1);
    remote.push_back(buffer.remote());
    if (message.is_read()) buffer.Fill(Payload(i, message.size));
    if (!message.consumes_receive()) continue;
    PostReceive(endpoint.qp(), i, message.is_send() ? buffer.list() : std::span<ibv_sge>());
    ++posted;
  }
  SwapBuffers(channel, remote);

  std::vector<Arrival> receives, writes;
  const auto take = [&](const ibv_wc& done) {
    Arrival arrival{.status = done.status};
    if (done.status == IBV_WC_SUCCESS) {
      arrival = buffers.at(done.wr_id).Inspect(done.byte_len);
      if ((done.wc_flags & IBV_WC_WITH_IMM) != 0) arrival.immediate = be32toh(done.imm_data);
    }
    receives.push_back(arrival);
  };
  const auto is_done = [&] {
    return orders.options.lossy
               ? !receives.empty() && receives.back().immediate + 1 == std::ssize(messages)
               : receives.size() >= posted;
  };
  while (!is_done() && endpoint.Poll(1, take) > 0) {
  }
  channel.Meet();
  endpoint.Poll(0, take);  // Any that should not have come.
  for (uint32_t i = 0; i < messages.size(); ++i) {
    if (messages[i].opcode == IBV_WR_RDMA_WRITE)
      writes.push_back(buffers[i].Inspect(messages[i].size));
  }
  std::cout << Record("receives", receives) << Record("writes", writes);
}

int Respond(const std::vector<std::string>& arguments) {
  const Orders orders = ReadOrders(arguments);
  SideChannel channel(orders.host.address, [](const std::string& port) {
    std::cout << BytesRecord("port", port) << std::flush;
  });
  const Endpoint endpoint(orders, channel);
  (orders.options.ipoib_ring > 0 ? RespondAsIpoib : RespondPlainly)(orders, endpoint, channel);
  return 0;
}

const bool kRegistered =
    RegisterAgent({"verbs-requester", Request}) && RegisterAgent({"verbs-responder", Respond});

}  // namespace
}  // namespace ibverify::verbs
