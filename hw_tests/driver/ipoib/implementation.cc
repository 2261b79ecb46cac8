#include "hw_tests/driver/ipoib/ipoib.h"
#include "hw_tests/driver/ipoib/properties.h"

namespace ibverify::driver {
namespace {

using ipoib::Time;

class Receiver final : public ipoib::ReceiverUnderTest {
 public:
  Receiver(Case& owner, ipoib::TrackedMemory& memory, ipoib::ReceiveQueue& queue,
           const ipoib::ReceiverOptions& options)
      : case_(owner), ipoib_(owner, memory, {.ring_size = options.ring_size}) {
    ipoib_.on_post = [&](uint32_t id, const ipoib::Buffer& buffer) {
      return queue.Post(id, buffer);
    };
    if (!ipoib_.Start()) Case::Fail("the interface does not start");
  }

  bool Receive(const ipoib::Completion& completion, Time now, ipoib::Packet& packet) override {
    constexpr uint32_t kLengthError = 1;  // IB_WC_LOC_LEN_ERR
    if (!connections_.contains(completion.qp)) Connect(completion.qp, now);
    SetTime(now);
    const std::optional<ipoib::Packet> delivered =
        ipoib_.Complete(connections_[completion.qp], completion.work_request_id, completion.length,
                        completion.succeeded ? 0 : kLengthError);
    if (delivered) packet = *delivered;
    return delivered.has_value();
  }
  void Free(const ipoib::Packet& packet) override { ipoib_.Free(packet); }
  void RetryPosts() override {}
  ipoib::Counters counters() override {
    const bridge_ipoib_state state = ipoib_.Inspect();
    return {.packets = state.packets,
            .bytes = state.bytes + ipoib_.header_bytes(),
            .dropped = state.dropped};
  }
  void Connect(uint32_t qp, Time now) override {
    SetTime(now);
    if (!ipoib_.Connect()) Case::Fail("a connection was refused");
    connections_[qp] = ipoib_.last_connection();
    names_[ipoib_.last_connection()] = qp;
  }
  std::vector<uint32_t> Reap(Time now) override {
    SetTime(now);
    return Named(ipoib_.RunStaleTask());
  }
  std::vector<uint32_t> LruOrder() override { return Named(ipoib_.LruOrder()); }
  void Stop() override { ipoib_.Stop(false); }

  void LostABufferToAFailedPost(uint64_t id) override { KnownLostBuffer(case_, id); }
  void ReapedABusyConnection(uint32_t qp, Time idle) override {
    KnownBusyReap(case_, connections_[qp], idle);
  }

 private:
  void SetTime(Time now) {
    if (std::exchange(now_, now) != now) case_.Log("at {} s:", now / std::chrono::seconds(1));
    case_.kernel().SetTime(now);
  }

  std::vector<uint32_t> Named(std::vector<uint32_t> connections) {
    for (uint32_t& connection : connections) connection = names_.at(connection);
    return connections;
  }

  Case& case_;
  Ipoib ipoib_;
  Time now_{};
  // A property uses its QP numbers again; Ipoib does not.
  std::map<uint32_t, uint32_t> connections_, names_;
};

}  // namespace

ipoib::Implementation IpoibImplementation(Case& owner) {
  return {.make =
              [&](ipoib::TrackedMemory& memory, ipoib::ReceiveQueue& queue,
                  const ipoib::ReceiverOptions& options) {
                return std::make_unique<Receiver>(owner, memory, queue, options);
              },
          .any_geometry = false};
}

void KnownLostBuffer(Case& owner, uint64_t id) {
  owner.Known(known::kRingShrinks, [&] {
    return fmt::format(
        "after its post fails, buffer {} is freed and never replaced in Linux, and posted later in "
        "the reference",
        id);
  });
}

void KnownBusyReap(Case& owner, uint32_t qp, Time idle) {
  owner.Known(known::kBusyPeerReaped, [&] {
    return fmt::format(
        "QP {} had a packet {} s ago, and is reaped as idle in Linux and kept in the reference", qp,
        idle / std::chrono::seconds(1));
  });
}

}  // namespace ibverify::driver
