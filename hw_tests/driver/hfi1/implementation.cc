#include "hw_tests/driver/hfi1/fields.h"
#include "hw_tests/driver/hfi1/hfi1.h"
#include "hw_tests/driver/hfi1/properties.h"
#include "src/formats/capture/packet.h"

namespace ibverify::driver {
namespace {

using transport::Header;
using transport::Path;

class Headers final : public transport::HeadersUnderTest {
 public:
  Headers(Case& owner, const Path& path) : hfi1_(owner, {}), extension_writer_(path) {
    hfi1_.AddQueuePair(path, {});
    hfi1_.on_packet = [this](size_t, const SentPacket& packet) {
      header_ = packet.header;
      reused_ += packet.reused;
      return true;
    };
  }

  const Header& Build(const transport::PacketFields& fields,
                      const transport::Extensions& extensions) override {
    hfi1_.MakeHeader(
        0, fields,
        extension_writer_.Build(fields, extensions).transport().subspan(capture::kBthSize));
    return header_;
  }
  void RequestBecn() override { hfi1_.RequestBecn(0); }
  void SetMigration(transport::Migration state) override {
    hfi1_.SetMigrated(0, state == transport::Migration::kMigrated);
  }
  uint64_t reused() const override { return reused_; }

 private:
  Hfi1 hfi1_;
  transport::HeaderBuilder extension_writer_;
  Header header_;
  uint64_t reused_ = 0;
};

// Nothing is acknowledged here, so its queues are as deep as a case can fill.
class Engine final : public transport::EngineUnderTest {
 public:
  Engine(Case& owner, transport::Surroundings& world)
      : case_(owner), world_(world), hfi1_(owner, {}) {
    hfi1_.on_packet = [this](size_t, const SentPacket& packet) {
      const bool taken = world_.Send(packet.view());
      case_.kernel().SetTime(world_.now);
      return taken;
    };
    hfi1_.on_loop_back = [this](size_t, std::span<const uint8_t> payload) {
      world_.LoopBack({}, {.payload = payload});
    };
    owner.kernel().hooks().congested = [this] {
      case_.Log("  workqueue_congested() says {}", world_.congested);
      return world_.congested;
    };
    owner.kernel().hooks().yield_cpu = [this] {
      case_.Log("  cond_resched()");
      world_.YieldCpu();
    };
    owner.Log("a packet takes {} jiffies", world.packet_time / owner.kernel().tick());
  }

  void AddQueuePair(const Path& path, const transport::QueuePairOptions& options) override {
    hfi1_.AddQueuePair(
        path, {.mtu = options.mtu, .first_psn = options.first_psn, .timeout = options.timeout});
  }
  bool Post(size_t qp, const transport::WorkRequest& request) override {
    return hfi1_.Post(qp, {.work = request});
  }
  bool Scheduled(size_t qp) override { return hfi1_.Inspect(qp).scheduled != 0; }
  void Run(size_t qp, transport::Context context) override {
    hfi1_.Run(qp, context == transport::Context::kWorkerThread);
    while (hfi1_.FinishDma()) {
    }
  }
  void DeviceReady() override { hfi1_.WakeWaiters(); }

 private:
  Case& case_;
  transport::Surroundings& world_;
  Hfi1 hfi1_;
};

}  // namespace

transport::Implementation Hfi1Implementation(Case& owner) {
  return {
      .make_headers = [&](const Path& path) { return std::make_unique<Headers>(owner, path); },
      .make_engine =
          [&](transport::Surroundings& world) { return std::make_unique<Engine>(owner, world); },
      .tick = owner.kernel().tick(),
      .psn_mask = kOpaPsnMask,
      .largest_mtu = 8192};
}

}  // namespace ibverify::driver
