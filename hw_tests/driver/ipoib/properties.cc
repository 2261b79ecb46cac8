// Linux's IPoIB receive against the reference's, through the whole life of its connections.
#include "hw_tests/driver/ipoib/properties.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "hw_tests/driver/ipoib/ipoib.h"
#include "src/draw/draw.h"
#include "src/draw/noise.h"
#include "src/ipoib/properties/properties.h"

namespace ibverify::driver {
namespace {

using ipoib::Time;
using std::chrono::seconds;

constexpr seconds kStaleTaskPeriod(768);
constexpr uint32_t kMostConnections = 5;
constexpr uint32_t kFlushError = 5;  // IB_WC_WR_FLUSH_ERR
constexpr uint32_t kErrorStatuses = 21;

// Makes one call of one function fail.
struct Sabotage {
  bool Strikes(std::string_view called) {
    if (called != function || calls_spared-- != 0) return false;
    return struck = true;
  }

  std::string_view function;
  int calls_spared = 0;
  bool struck = false;
};

constexpr std::string_view kAllocate = "allocate", kMap = "map", kPost = "post";

// The reference is asked only for sizes and decisions, so all its buffers can be one.
struct ReferenceHost : ipoib::Allocator, ipoib::ReceiveQueue {
  uint8_t* Allocate(uint32_t) override { return sabotage.Strikes(kAllocate) ? nullptr : block; }
  void Free(uint8_t*, uint32_t) override {}
  bool Post(uint64_t, const ipoib::Buffer&) override { return true; }

  Sabotage sabotage;
  static inline uint8_t block[4096];
};

IpoibOptions DrawOptions() {
  const uint32_t sges[] = {16, 16, 32, Draw(1, 15), 0, 0, 0};
  return {.ring_size = Draw(1, 6), .srq_sges = sges[Draw(0, 6)], .max_connections = Draw(2, 4)};
}

class BothInterfaces {
 public:
  explicit BothInterfaces(Case& owner)
      : case_(owner),
        options_(DrawOptions()),
        reference_options_{.geometry = options_.geometry(), .ring_size = options_.ring_size},
        reference_(reference_host_, reference_host_, reference_options_),
        linux_(owner, memory_, options_) {
    memory_.should_fail = [this] { return sabotage_.Strikes(kAllocate); };
    linux_.on_map = [this] { return !sabotage_.Strikes(kMap); };
    linux_.on_post = [this](uint32_t, const ipoib::Buffer&) { return !sabotage_.Strikes(kPost); };
    owner.kernel().hooks().should_fail = [this](std::string_view function) {
      if (!sabotage_.Strikes(function)) return false;
      case_.Log("  {} fails", function);
      return true;
    };
  }

  const ipoib::ReceiverOptions& reference_options() const { return reference_options_; }

  bool Start(Step& step) {
    if (step.OneIn(16)) sabotage_ = PickBufferSabotage(step, options_.ring_size);
    const bool started = linux_.Start();
    Case::Compare("whether the interface starts", started, !sabotage_.struck);
    if (started && linux_.has_srq()) buffers_[0] = options_.ring_size;
    if (!started) linux_.CheckNothingIsLeft();
    Check();
    return started;
  }

  void Take(Step& step, uint32_t datagram_size) {
    const size_t kind = step.Kind({1, 10, 32, 20, 3, 7, 3, 3, 1, 1});
    std::vector<uint32_t> open;
    for (uint32_t qp = 1; qp <= linux_.last_connection(); ++qp) {
      if (linux_.connection(qp).exists && !linux_.connection(qp).drained) open.push_back(qp);
    }
    const uint32_t qp = open.empty() ? 0 : open[step.Below(open.size())];
    switch (kind != 0 && qp == 0 ? 1 : kind) {
      case 1:
        if (open.size() < kMostConnections) Connect(step);
        break;
      case 2:
        Receive(step, qp, datagram_size);
        break;
      case 3:
        Wait(seconds(64 * step.Below(7)) - case_.kernel().tick() * int{step.OneIn(8)});
        break;
      case 4:
        linux_.Disconnect(qp, step.OneIn(2));
        break;
      case 5:
        Flush(step, qp);
        break;
      case 6:
        linux_.CompleteDrain();
        break;
      case 7:
        Reap();
        break;
      case 8:
        linux_.RaiseEvent(qp, false);
        break;
      case 9:
        linux_.CompleteUnknown(qp, options_.ring_size + step.Below(2));
        break;
    }
    Check();
  }

  void Stop(bool wedged) {
    linux_.Stop(wedged);
    Case::Compare("the number of pages and heads left", memory_.live_blocks(), 0U);
  }

 private:
  ipoib::Connections& connections() { return reference_.connections(); }
  uint32_t parts() const { return options_.geometry().pages + 1; }

  Sabotage PickBufferSabotage(Step& step, uint32_t buffers) const {
    const std::string_view function = std::array{kAllocate, kMap, kPost}[step.Below(3)];
    const uint32_t calls = function == kPost ? buffers : step.OneIn(2) ? 3 : buffers * parts();
    return {function, static_cast<int>(step.Below(calls))};
  }

  void Connect(Step& step) {
    constexpr std::string_view kFunctions[] = {"kzalloc",
                                               "vzalloc",
                                               "kmalloc",
                                               "ib_create_qp",
                                               "ib_cm_init_qp_attr(INIT)",
                                               "ib_cm_init_qp_attr(RTR)",
                                               "ib_cm_init_qp_attr(RTS)",
                                               "ib_modify_qp(INIT)",
                                               "ib_modify_qp(RTR)",
                                               "ib_modify_qp(RTS)",
                                               "ib_send_cm_rep"};
    const uint32_t trouble = step.Below(24 + std::size(kFunctions));
    if (trouble >= 24) {
      sabotage_ = {kFunctions[trouble - 24]};
    } else if (trouble >= 20) {
      sabotage_ = PickBufferSabotage(step, options_.ring_size);
    }
    const bool is_full = !linux_.has_srq() && buffers_.size() == options_.max_connections;
    const unsigned rejects = linux_.Inspect().rejects;
    const bool connected = linux_.Connect();

    // Only the drain needs the state RTS. Without a REP, the queue pair is closed the usual way.
    const bool no_reply = sabotage_.struck && sabotage_.function == "ib_send_cm_rep";
    const bool broken = sabotage_.struck && !no_reply && !sabotage_.function.ends_with("(RTS)");
    Case::Compare("whether the connection is made", connected, !broken && !is_full);
    Case::Compare("the number of REJs", linux_.Inspect().rejects - rejects,
                  unsigned{is_full && !broken});
    if (!connected) return;
    const uint32_t qp = linux_.last_connection();
    Case::Compare("whether a REP is sent", linux_.connection(qp).accepted, !no_reply);
    Case::Compare("whether the new QP is in error", linux_.connection(qp).in_error, no_reply);
    connections().Add(qp, now_);
    heard_[qp] = now_;
    if (!linux_.has_srq()) buffers_[qp] = options_.ring_size;
    Case::Compare("the number of buffers posted", linux_.receive_queue(qp).posted.size(),
                  buffers_[linux_.has_srq() ? 0 : qp]);
    if (!stale_task_due_) stale_task_due_ = now_ + kStaleTaskPeriod;
  }

  void Receive(Step& step, uint32_t qp, uint32_t size) {
    const auto& posted = linux_.receive_queue(qp).posted;
    if (posted.empty()) return;
    const uint32_t id = std::next(posted.begin(), step.Below(posted.size()))->first;
    const uint32_t status = step.OneIn(10) ? 1 + step.Below(kErrorStatuses) : 0;
    if (step.OneIn(4)) sabotage_ = PickBufferSabotage(step, 1);
    const std::span<const uint8_t> bytes = NoiseAt(step.Below(1024), size);
    linux_.Fill(qp, id, bytes);
    Complete(qp, id, bytes, status);
  }

  void Complete(uint32_t qp, uint32_t id, std::span<const uint8_t> bytes, uint32_t status) {
    const auto size = static_cast<uint32_t>(bytes.size());
    const Sabotage planned = sabotage_;
    const std::optional<ipoib::Packet> packet = linux_.Complete(qp, id, size, status);
    // The reference maps nothing; a buffer that cannot be mapped is one that cannot be had.
    const bool cannot_map =
        sabotage_.struck && sabotage_.function == kMap && size >= reference_options_.copy_below;
    reference_host_.sabotage = cannot_map ? Sabotage{kAllocate} : planned;
    ipoib::Packet expected;
    const bool received = reference_.Receive({id, qp, size, status == 0}, now_, expected);
    Case::Compare("whether the packet goes up the stack", packet.has_value(), received);
    if (packet) {
      ComparePackets(*packet, expected);
      if (!Holds(*packet, bytes)) Case::Fail("the skb does not hold the bytes that arrived");
      linux_.Free(*packet);
    }
    if (status == 0) heard_[qp] = now_;

    const bool is_posted = linux_.receive_queue(qp).posted.contains(id);
    if (sabotage_.struck && sabotage_.function == kPost && !is_posted) {
      KnownLostBuffer(case_, id);
      --buffers_[linux_.has_srq() ? 0 : qp];
    } else {
      // An error ends a queue pair, and with it a receive queue that is its own.
      Case::Compare("whether the buffer is posted again", is_posted,
                    status == 0 || linux_.has_srq());
    }
    if (!linux_.has_srq() && linux_.connection(qp).drained) connections().Remove(qp);
  }

  static void ComparePackets(const ipoib::Packet& in_linux, const ipoib::Packet& in_reference) {
    Case::Compare("the packet's length", in_linux.length, in_reference.length);
    Case::Compare("the size of the head that holds it", in_linux.head_capacity,
                  in_reference.head_capacity);
    Case::Compare("skb->data_len", in_linux.data_length, in_reference.data_length);
    Case::Compare("nr_frags", in_linux.fragment_count, in_reference.fragment_count);
    Case::Compare("what is added to skb->truesize", in_linux.true_size - in_linux.head_capacity,
                  in_reference.true_size - in_reference.head_capacity);
    for (uint32_t i = 0; i < in_linux.fragment_count; ++i) {
      Case::Compare("a fragment's size", in_linux.fragments()[i].size,
                    in_reference.fragments()[i].size);
    }
  }

  // What an adapter does for a queue pair in the error state.
  void Flush(Step& step, uint32_t qp) {
    const Ipoib::Queue& queue = linux_.connection(qp);
    if (!queue.in_error) linux_.Disconnect(qp, false);
    if (linux_.has_srq() && !queue.last_wqe_reached) {
      linux_.RaiseEvent(qp, true);
      connections().Remove(qp);
    }
    for (uint32_t most = step.OneIn(3) ? 1 : UINT32_MAX; most > 0 && !queue.posted.empty();
         --most) {
      Complete(qp, queue.posted.begin()->first, {}, kFlushError);
    }
  }

  void Reap() {
    linux_.RunReapTask();
    std::erase_if(buffers_,
                  [&](const auto& ring) { return !linux_.connection(ring.first).exists; });
  }

  void Wait(Time duration) {
    const Time end = now_ + std::max(duration, Time());
    while (stale_task_due_ && *stale_task_due_ <= end) {
      SetTime(*stale_task_due_);
      RunStaleTask();
    }
    SetTime(end);
  }

  void SetTime(Time now) {
    if (now != now_) case_.Log("at {} s:", std::chrono::duration<double>(now).count());
    case_.kernel().SetTime(now_ = now);
  }

  void RunStaleTask() {
    std::vector<uint32_t> reaped = linux_.RunStaleTask();
    std::vector<uint32_t> expected = connections().Reap(now_);
    for (const uint32_t qp : connections().LruOrder()) {
      if (std::ranges::count(reaped, qp) == 0 ||
          now_ - connections().Refreshed(qp) <= reference_options_.ageing.timeout) {
        continue;
      }
      KnownBusyReap(case_, qp, now_ - heard_[qp]);
      connections().Remove(qp);
      expected.push_back(qp);
    }
    std::ranges::sort(reaped);
    std::ranges::sort(expected);
    Case::Compare("the list of QPs reaped", reaped, expected);
    stale_task_due_ = now_ + kStaleTaskPeriod;
    if (connections().LruOrder().empty()) stale_task_due_.reset();
  }

  void Check() {
    sabotage_ = {};
    const bridge_ipoib_state state = linux_.Inspect();
    const ipoib::Counters& counters = reference_.counters();
    Case::Compare("rx_packets", state.packets, counters.packets);
    Case::Compare("rx_bytes", state.bytes, counters.bytes - linux_.header_bytes());
    Case::Compare("rx_dropped", state.dropped, counters.dropped);
    Case::Compare("passive_ids, the most recent QP first,", linux_.LruOrder(),
                  connections().LruOrder());
    Case::Compare("the stale task's delay in jiffies (-1 if it is not queued)",
                  static_cast<int64_t>(state.jiffies_to_stale_task),
                  stale_task_due_ ? (*stale_task_due_ - now_) / case_.kernel().tick() : -1);
    size_t held = 0;
    for (const auto& [qp, buffers] : buffers_) held += size_t{buffers} * parts();
    Case::Compare("the number of pages and heads held", memory_.live_blocks(), held);
    Case::Compare("the number of DMA mappings", linux_.mappings(), held);
  }

  Case& case_;
  const IpoibOptions options_;
  const ipoib::ReceiverOptions reference_options_;
  ReferenceHost reference_host_;
  ipoib::Receiver reference_;
  ipoib::TrackedMemory memory_;
  Ipoib linux_;
  Sabotage sabotage_;
  Time now_{};
  std::optional<Time> stale_task_due_;
  std::map<uint32_t, uint32_t> buffers_;  // In each ring, by its QP; 0 is the SRQ.
  std::map<uint32_t, Time> heard_;
};

void SameReceives(Case& owner) {
  BothInterfaces both(owner);
  Step start;
  const bool wedged = Draw(0, 15) == 15;
  if (!both.Start(start)) return;
  for (uint32_t steps = Draw(1, 48); steps > 0; --steps) {
    Step step;
    both.Take(step, DrawDatagramSize(both.reference_options()));
  }
  both.Stop(wedged);
}

}  // namespace

std::vector<Property> IpoibProperties() {
  return {{"same-receives", SameReceives},
          {"conserves-pages-and-bytes",
           [](Case& owner) { ReceiveConservesEveryPageAndByte(IpoibImplementation(owner)); }},
          {"reaps-the-idle",
           [](Case& owner) { ReapingTakesTheIdleAndSparesTheBusy(IpoibImplementation(owner)); }}};
}

}  // namespace ibverify::driver
