#include "hw_tests/rigs/emulator/emulator.h"

#include <endian.h>
#include <fmt/core.h>
#include <poll.h>

#include <algorithm>
#include <cstring>

#include "hw_tests/rigs/emulator/sma.h"

namespace ibverify::emulator {
namespace {

using std::chrono::microseconds;
using std::chrono::steady_clock;

constexpr microseconds kShortestWait(100);
constexpr microseconds kLongestWait(4000);
// Time in which the SM sleeps on a request. Time in which it waits for a core does not count.
constexpr Duration kSaPatience = std::chrono::seconds(2);
constexpr Lid kPermissive{0xFFFF};

template <class Mad>
Packet PacketOf(Lid from, const Mad& mad) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(&mad);
  return {.far_lid = from, .mad = {bytes, bytes + sizeof mad}};
}

bool IsAnswer(const umad_hdr& header) {
  return (header.method & UMAD_METHOD_RESP_MASK) != 0 || header.method == UMAD_METHOD_TRAP_REPRESS;
}

void TimeOut(SmProcess& sender, Packet request) {
  request.timed_out = true;
  if (request.expects_answer) sender.Send(request);
}

}  // namespace

Emulator::Emulator(Topology design, std::set<Guid> older)
    : devices_(std::move(design), std::move(older)) {}

SmProcess& Emulator::StartSm(const ProcessSpec& spec, PortId port) {
  SmProcess& sm = sms_.emplace_back(spec, devices_.design(), port);
  devices_.SetIsSm(port, true);
  return sm;
}

void Emulator::KillSm(SmProcess& sm) {
  ExpireRelayed();
  devices_.SetIsSm(sm.port(), false);
  sms_.remove_if([&](const SmProcess& each) { return &each == &sm; });
}

void Emulator::Settle(Duration quiet) {
  ServeUntil([] { return false; }, quiet);
}

std::chrono::nanoseconds Emulator::CpuTime() {
  std::chrono::nanoseconds sum{};
  for (SmProcess& sm : sms_) sum += sm.watch().CpuTime();
  return sum;
}

// The limits are on MADs and CPU time, which a busy machine does not stretch.
bool Emulator::ServeUntil(const std::function<bool()>& done, Duration quiet) {
  const Topology& design = devices_.design();
  const uint64_t entries = uint64_t{design.switch_count()} * design.nodes().size();
  const uint64_t most_mads = mads_ + 20'000 + 500 * design.ports().size() + entries;
  const auto most_cpu_time = CpuTime() + std::chrono::seconds(3) + microseconds(200) * entries;
  steady_clock::time_point last_mad = steady_clock::now();
  steady_clock::time_point last_busy = last_mad;
  for (microseconds wait = kShortestWait; !done();) {
    if (WasInterrupted()) throw Interrupted();
    if (mads_ > most_mads) throw SmFailure("the SM does not stop sending MADs");
    if (Serve(wait, done)) {
      wait = kShortestWait;
      last_busy = last_mad = steady_clock::now();
      continue;
    }
    wait = std::min(2 * wait, kLongestWait);
    const bool idle = std::ranges::all_of(sms_, [](SmProcess& sm) { return sm.watch().Idle(); });
    const steady_clock::time_point now = steady_clock::now();
    if (!idle || Serve(microseconds(0), done) || ExpireRelayed()) {
      last_busy = now;
    } else if (now - last_busy >= quiet) {
      return false;
    }
    if (CpuTime() > most_cpu_time || now - last_mad > 10 * kPatience) {
      throw SmFailure("the SM computes without end");
    }
  }
  return true;
}

// Waits for MADs, and delivers those that are there. Returns whether there were any.
bool Emulator::Serve(microseconds wait, const std::function<bool()>& done) {
  constexpr unsigned kMostAtOnce = 256;
  std::vector<pollfd> sockets;
  for (const SmProcess& sm : sms_) sockets.push_back({.fd = sm.socket(), .events = POLLIN});
  const timespec timeout{.tv_nsec = std::chrono::nanoseconds(wait).count()};
  if (ppoll(sockets.data(), sockets.size(), &timeout, nullptr) <= 0) return false;
  for (SmProcess& sm : sms_) {
    for (unsigned count = 0; count < kMostAtOnce && !done(); ++count) {
      std::optional<Packet> packet = sm.Receive();
      if (!packet) break;
      ++mads_;
      Deliver(sm, std::move(*packet));
    }
  }
  return true;
}

void Emulator::Deliver(SmProcess& from, Packet packet) {
  const umad_hdr& header = packet.As<umad_hdr>();
  if (IsAnswer(header)) return DeliverAnswer(from, std::move(packet));
  const bool directed = header.mgmt_class == UMAD_CLASS_SUBN_DIRECTED_ROUTE;
  const PortId entered_by =
      directed ? FollowRoute(devices_, from.port(), packet.As<umad_smp>()) : kNone;
  if (entered_by != kNone && be16toh(header.attr_id) != UMAD_SM_ATTR_SM_INFO) {
    Count(entered_by, packet);
    AnswerSmp(devices_, entered_by, packet.As<umad_smp>());
    return from.Send(packet);
  }
  const auto to = std::ranges::find_if(sms_, [&](const SmProcess& sm) {
    return directed ? sm.port() == entered_by
                    : header.mgmt_class == UMAD_CLASS_SUBN_LID_ROUTED &&
                          devices_.port(sm.port()).lid() == packet.far_lid;
  });
  if (to == sms_.end()) return TimeOut(from, std::move(packet));
  relayed_.push_back({&from, &*to, packet});
  packet.far_lid = directed ? kPermissive : devices_.port(from.port()).lid();
  to->Send(packet);
}

void Emulator::DeliverAnswer(SmProcess& from, Packet packet) {
  const umad_hdr& header = packet.As<umad_hdr>();
  if (header.mgmt_class == UMAD_CLASS_SUBN_ADM) {
    if (be64toh(header.tid) == transaction_) sa_answer_ = std::move(packet);
    return;
  }
  const auto asked = std::ranges::find_if(relayed_, [&](Relayed& each) {
    return each.to == &from && each.request.As<umad_hdr>().tid == header.tid;
  });
  if (asked == relayed_.end()) return;
  packet.far_lid = asked->request.far_lid;
  asked->from->Send(packet);
  relayed_.erase(asked);
}

void Emulator::Count(PortId entered_by, Packet& packet) {
  const umad_smp& smp = packet.As<umad_smp>();
  if (smp.method != UMAD_METHOD_SET) {
    ++tally_.gets;
    return;
  }
  ++tally_.sets[be16toh(smp.attr_id)];
  if (be16toh(smp.attr_id) != UMAD_SM_ATTR_MCAST_FT) return;
  MftTrace::Sends& sends = tally_.mft_sets.blocks[{
      devices_.design().port(entered_by).guid, BlockAddress::OfModifier(be32toh(smp.attr_mod))}];
  if (sends.count++ == 0) sends.first_seen = "the emulator";
  sends.last = MftBlockOf(smp);
}

// An SM that is idle will not answer any more. Returns whether a request was waiting.
bool Emulator::ExpireRelayed() {
  const std::list<Relayed> expired = std::exchange(relayed_, {});
  for (const Relayed& each : expired) TimeOut(*each.from, each.request);
  return !expired.empty();
}

void Emulator::SendTrap(SmProcess& sm, Lid from, uint16_t number) {
  Attribute notice;
  notice.Set(IB_NOTICE_IS_GENERIC_F, 1);
  notice.Set(IB_NOTICE_TYPE_F, 1);  // Urgent.
  notice.Set(IB_NOTICE_PRODUCER_F, IB_NODE_SWITCH);
  notice.Set(IB_NOTICE_TRAP_NUMBER_F, number);
  notice.Set(IB_NOTICE_ISSUER_LID_F, Raw(from));
  notice.Set(IB_NOTICE_DATA_LID_F, Raw(from));
  umad_smp trap{.base_version = UMAD_BASE_VERSION,
                .mgmt_class = UMAD_CLASS_SUBN_LID_ROUTED,
                .class_version = 1,
                .method = UMAD_METHOD_TRAP,
                .tid = htobe64(++transaction_),
                .attr_id = htobe16(UMAD_ATTR_NOTICE)};
  std::ranges::copy(notice.bytes, trap.data);
  sm.Send(PacketOf(from, trap));
}

Packet Emulator::AskSa(SmProcess& sm, Lid from, umad_sa_packet request) {
  request.mad_hdr.base_version = UMAD_BASE_VERSION;
  request.mad_hdr.mgmt_class = UMAD_CLASS_SUBN_ADM;
  request.mad_hdr.class_version = UMAD_SA_CLASS_VERSION;
  request.mad_hdr.tid = htobe64(++transaction_);
  sa_answer_.reset();
  sm.Send(PacketOf(from, request));
  if (!ServeUntil([&] { return sa_answer_.has_value(); }, kSaPatience) ||
      sa_answer_->mad.size() < offsetof(umad_sa_packet, data)) {
    throw SmFailure(fmt::format("the SA does not answer method {:#x} for attribute {:#x}",
                                request.mad_hdr.method, be16toh(request.mad_hdr.attr_id)));
  }
  return std::move(*sa_answer_);
}

}  // namespace ibverify::emulator
