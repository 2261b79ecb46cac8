// Core cycles a packet for the header builder, the send engine and IPoIB receive.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <vector>

#include "src/ipoib/receiver.h"
#include "src/transport/send_engine.h"

namespace ibverify {
namespace {

using transport::HeaderFormat;
using transport::Operation;

constexpr uint32_t kPacketSize = 2048;

// Virtual machines hide the cycle counter, and the TSC ignores boost. So time a
// chain of multiplications, which take three cycles each on current x86 cores.
double CoreHertz() {
  static const double kHertz = [] {
    constexpr int kSteps = 1'000'000;
    double best = 0;
    for (int trial = 0; trial < 50; ++trial) {
      const auto start = std::chrono::steady_clock::now();
      uint64_t value = 3;
      for (int step = 0; step < kSteps; ++step) {
        value *= value;
        asm volatile("" : "+r"(value));
      }
      const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
      best = std::max(best, 3 * kSteps / took.count());
    }
    return best;
  }();
  return kHertz;
}

void ReportCycles(benchmark::State& state, double packets_per_iteration = 1) {
  using benchmark::Counter;
  state.counters["cycles"] = Counter(packets_per_iteration / CoreHertz(),
                                     Counter::kIsIterationInvariantRate | Counter::kInvert);
}

// Takes every RC operation in turn, so that no header is reused.
void Header(benchmark::State& state, HeaderFormat format, bool grh) {
  transport::Path path{.format = format, .dlid = format == HeaderFormat::k9B ? 2U : 0xF00002U};
  if (grh) path.global.emplace();
  transport::HeaderBuilder builder(path);
  std::vector<transport::PacketFields> packets;
  for (uint32_t code = 0; code <= 0x17; ++code) {
    if (code == 0x15) continue;
    packets.push_back(
        {.operation = static_cast<Operation>(code), .psn = code, .payload_size = kPacketSize});
  }
  const transport::Extensions extensions;
  for (auto _ : state) {
    for (const auto& packet : packets) benchmark::DoNotOptimize(&builder.Build(packet, extensions));
  }
  ReportCycles(state, packets.size());
}
BENCHMARK_CAPTURE(Header, 9B, HeaderFormat::k9B, false);
BENCHMARK_CAPTURE(Header, 9B_grh, HeaderFormat::k9B, true);
BENCHMARK_CAPTURE(Header, 16B, HeaderFormat::k16B, false);
BENCHMARK_CAPTURE(Header, 16B_grh, HeaderFormat::k16B, true);

struct Sink : transport::Device, transport::Scheduler {
  bool Send(const transport::OutgoingPacket&) override { return true; }
  void LoopBack(const transport::Path&, const transport::WorkRequest&) override {}
  void Schedule(transport::QueuePair&) override {}
  bool Congested() override { return false; }
  void YieldCpu() override {}
};

// Posts `messages` writes of `packets` packets each, then runs the engine, on a real clock.
void Engine(benchmark::State& state) {
  const int64_t messages = state.range(0);
  const int64_t packets = state.range(1);
  Sink sink;
  transport::CoarseClock clock;
  transport::SendEngine engine(sink, clock, sink);
  transport::QueuePair qp({.dlid = 2}, {.mtu = kPacketSize});
  const std::vector<uint8_t> payload(packets * kPacketSize);
  const transport::WorkRequest write{.work = transport::Work::kWrite, .payload = payload};
  for (auto _ : state) {
    for (int64_t i = 0; i < messages; ++i) engine.Post(qp, write);
    engine.Run(qp, transport::Context::kWorkerThread);
  }
  ReportCycles(state, messages * packets);
}
BENCHMARK(Engine)->ArgNames({"messages", "packets"})->Args({1, 1})->Args({32, 1})->Args({1, 32});

// Every allocation is the same block, as page allocation is not what is measured.
struct Host : ipoib::Allocator, ipoib::ReceiveQueue {
  uint8_t* Allocate(uint32_t) override { return block.data(); }
  void Free(uint8_t*, uint32_t) override {}
  bool Post(uint64_t, const ipoib::Buffer&) override { return true; }

  std::array<uint8_t, 4096> block{};
};

void IpoibReceive(benchmark::State& state) {
  constexpr uint32_t kPeers = 1024;
  Host host;
  const ipoib::ReceiverOptions options;
  ipoib::Receiver receiver(host, host, options);
  for (uint32_t qp = 0; qp < kPeers; ++qp) receiver.connections().Add(qp, {});
  const auto length = static_cast<uint32_t>(state.range(0));
  ipoib::Packet packet;
  uint32_t count = 0;
  for (auto _ : state) {
    ++count;
    receiver.Receive({count % 256, count * 37 % kPeers, length}, ipoib::Time(count), packet);
  }
  ReportCycles(state);
}
BENCHMARK(IpoibReceive)->ArgName("bytes")->Arg(kPacketSize)->Arg(65524);

// The same result as ipoib::Describe(), with the packet's totals updated for each fragment.
[[gnu::noinline]] void DescribePerFragment(const ipoib::Buffer& buffer,
                                           const ipoib::Geometry& geometry, uint32_t length,
                                           ipoib::Packet& packet) {
  packet.head = buffer.head;
  packet.head_capacity = packet.true_size = geometry.head_size;
  packet.length = std::min(length, geometry.head_size);
  packet.data_length = packet.fragment_count = 0;
  for (uint32_t left = length - packet.length, i = 0; left > 0; ++i) {
    const uint32_t size = std::min(left, geometry.page_size);
    packet.fragment_slots[i] = {buffer.pages[i], size};
    packet.length += size;
    packet.data_length += size;
    packet.true_size += size;
    ++packet.fragment_count;
    left -= size;
  }
}

void Accounting(benchmark::State& state, decltype(&ipoib::Describe) describe) {
  benchmark::DoNotOptimize(describe);
  const ipoib::Buffer buffer;
  const ipoib::Geometry geometry;
  const auto length = static_cast<uint32_t>(state.range(0));
  ipoib::Packet packet;
  for (auto _ : state) describe(buffer, geometry, length, packet);
  ReportCycles(state);
}
BENCHMARK_CAPTURE(Accounting, write_once, &ipoib::Describe)->Arg(kPacketSize)->Arg(65524);
BENCHMARK_CAPTURE(Accounting, per_fragment, &DescribePerFragment)->Arg(kPacketSize)->Arg(65524);

}  // namespace
}  // namespace ibverify

BENCHMARK_MAIN();
