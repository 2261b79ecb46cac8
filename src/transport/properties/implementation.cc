#include "src/transport/properties/implementation.h"

#include <algorithm>

#include "src/transport/properties/packets.h"

namespace ibverify::transport {
namespace {

class ReferenceHeaders final : public HeadersUnderTest {
 public:
  explicit ReferenceHeaders(const Path& path) : builder_(path) {}

  const Header& Build(const PacketFields& fields, const Extensions& extensions) override {
    return builder_.Build(fields, extensions);
  }
  void RequestBecn() override { builder_.RequestBecn(); }
  void SetMigration(Migration state) override { builder_.SetMigration(state); }
  uint64_t reused() const override { return builder_.reused(); }

 private:
  HeaderBuilder builder_;
};

}  // namespace

bool Surroundings::Send(const OutgoingPacket& packet) {
  if (room == 0) {
    ++refusals;
    return false;
  }
  --room;
  wire.push_back(RecordOf(packet));
  now += packet_time;
  return true;
}

void Surroundings::LoopBack(const Path&, const WorkRequest& request) {
  looped.emplace_back(request.payload.begin(), request.payload.end());
}

void ReferenceEngine::AddQueuePair(const Path& path, const QueuePairOptions& options) {
  qps_.emplace_back(path, options);
}

bool ReferenceEngine::Post(size_t qp, const WorkRequest& request) {
  return engine_.Post(qps_[qp], request);
}

bool ReferenceEngine::Scheduled(size_t qp) { return std::ranges::count(scheduled_, &qps_[qp]) > 0; }

void ReferenceEngine::Run(size_t qp, Context context) {
  // One entry only, so that a queue pair that was scheduled twice runs twice.
  const auto entry = std::ranges::find(scheduled_, &qps_[qp]);
  if (entry != scheduled_.end()) scheduled_.erase(entry);
  engine_.Run(qps_[qp], context);
}

Implementation ReferenceImplementation() {
  return {
      .make_headers = [](const Path& path) { return std::make_unique<ReferenceHeaders>(path); },
      .make_engine = [](Surroundings& world) { return std::make_unique<ReferenceEngine>(world); }};
}

}  // namespace ibverify::transport
