// Stands between a program and libibumad, in place of umad_send and umad_recv.
#include <dlfcn.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <mutex>

#include "hw_tests/equipment/layer/devices.h"
#include "hw_tests/equipment/layer/quirks.h"
#include "hw_tests/equipment/layer/rmpp.h"

namespace ibverify::equipment {
namespace {

constexpr int kCommonHeaderSize = 24;

// The class, and the half of the transaction id that the kernel leaves to the caller.
using ExchangeId = std::pair<unsigned, uint32_t>;
using Buffer = std::vector<uint8_t>;  // libibumad's header, and then a MAD.

struct State {
  std::mutex mutex;
  std::map<ExchangeId, Exchange> exchanges;
  std::map<int, Buffer> too_long;  // By descriptor: an answer that waits for a larger buffer.
};

// Never destroyed, as OpenSM's threads still receive while it exits.
State& TheState() {
  static State& state = *new State;
  return state;
}

template <class Function>
Function* Next(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

ExchangeId IdOf(Mad mad) {
  return {mad.management_class(), mad_get_field64(mad.bytes(), 0, IB_MAD_TRID_F)};
}

ib_user_mad& HeaderOf(Buffer& buffer) { return *reinterpret_cast<ib_user_mad*>(buffer.data()); }

Buffer CopyOf(void* umad, size_t length) {
  Buffer copy(umad_size() + std::max<size_t>(length, IB_MAD_SIZE));
  std::memcpy(copy.data(), umad, umad_size() + length);
  return copy;
}

Buffer HelperRequest(Buffer request, const Helper& helper) {
  const Mad mad(request.data());
  mad.SetHeader(IB_MAD_METHOD_F, helper.method);
  mad.SetHeader(IB_MAD_ATTRID_F, helper.attribute);
  mad.SetHeader(IB_MAD_ATTRMOD_F, 0);
  std::ranges::copy(helper.data, mad.data());
  return request;
}

// Rewrites what is about to be sent, and returns the helpers that must go first.
std::vector<Buffer> Prepare(Buffer& outgoing, size_t length, bool awaits_answer) {
  State& state = TheState();
  const std::lock_guard lock(state.mutex);
  const Mad mad(outgoing.data());
  const bool is_answer = mad.Header(IB_MAD_RESPONSE_F) != 0;
  if (is_answer && mad.is_sa() && length > IB_MAD_SIZE) SendWhole(mad, length);
  if (is_answer || !awaits_answer) return {};

  Exchange exchange;
  exchange.attribute = mad.attribute();
  exchange.modifier = mad.modifier();
  exchange.key = mad_get_field64(mad.bytes(), 0, mad.is_sa() ? IB_SA_MKEY_F : IB_MAD_MKEY_F);
  const size_t smps = std::ranges::count_if(
      state.exchanges, [](const auto& each) { return each.first.first == IB_SMI_DIRECT_CLASS; });
  PrepareForDevice(mad, exchange);
  PrepareWithQuirks(mad, smps, exchange);
  std::vector<Buffer> helpers;
  for (const Helper& helper : exchange.helpers) helpers.push_back(HelperRequest(outgoing, helper));
  state.exchanges[IdOf(mad)] = std::move(exchange);
  return helpers;
}

// Whether the MAD answers a helper, which the caller must not see. ibsim answers in order.
bool TakeHelperAnswer(Buffer& incoming, Exchange& exchange) {
  const Mad mad(incoming.data());
  const auto helper = std::ranges::find(exchange.helpers, mad.attribute(), &Helper::attribute);
  if (helper == exchange.helpers.end()) return false;
  if (HeaderOf(incoming).status != 0) {
    exchange.lost = true;
  } else if (mad.status() == 0) {
    std::copy_n(mad.data(), IB_SMP_DATA_SIZE, exchange.found[mad.attribute()].begin());
  }
  exchange.helpers.erase(helper);
  return true;
}

// Rewrites what was received. False if it is not for the caller.
bool Complete(Buffer& incoming) {
  State& state = TheState();
  const std::lock_guard lock(state.mutex);
  const Mad first_packet(incoming.data());
  const bool timed_out = HeaderOf(incoming).status != 0;
  const auto entry = state.exchanges.find(IdOf(first_packet));
  if (entry == state.exchanges.end()) return true;
  if (!timed_out && first_packet.Header(IB_MAD_RESPONSE_F) == 0) return true;
  Exchange& exchange = entry->second;
  if (TakeHelperAnswer(incoming, exchange)) return false;

  if (const std::string whole = ReceiveWhole(first_packet); !whole.empty()) {
    incoming.resize(umad_size());
    incoming.insert(incoming.end(), whole.begin(), whole.end());
  }
  const Mad mad(incoming.data());
  if (mad.is_smp()) {
    mad.SetHeader(IB_MAD_ATTRID_F, exchange.attribute);
    mad.SetHeader(IB_MAD_ATTRMOD_F, exchange.modifier);
  }
  if (!timed_out && mad.status() == 0) {
    AnswerAsDevice(mad, exchange);
    AnswerWithQuirks(mad, incoming.size() - umad_size(), exchange);
  }
  if (exchange.lost) {
    // The kernel gives back the start of the request.
    HeaderOf(incoming).status = ETIMEDOUT;
    mad.SetHeader(IB_MAD_RESPONSE_F, 0);
    incoming.resize(umad_size() + kCommonHeaderSize);
  }
  state.exchanges.erase(entry);
  return true;
}

// As the kernel does, keeps a MAD that does not fit, and says how long it is.
int Deliver(int descriptor, Buffer incoming, void* umad, int* length) {
  const int room = *length;
  *length = incoming.size() - umad_size();
  HeaderOf(incoming).length = incoming.size();
  std::memcpy(umad, incoming.data(), umad_size() + std::min(room, *length));
  if (*length <= room) return HeaderOf(incoming).agent_id;
  const std::lock_guard lock(TheState().mutex);
  TheState().too_long[descriptor] = std::move(incoming);
  errno = ENOSPC;
  return -ENOSPC;
}

Buffer TakeTooLong(int descriptor) {
  const std::lock_guard lock(TheState().mutex);
  auto waiting = TheState().too_long.extract(descriptor);
  return waiting ? std::move(waiting.mapped()) : Buffer();
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int umad_send(int descriptor, int agent, void* umad,
                                                        int length, int timeout_ms, int retries) {
  static const auto kSend = Next<decltype(::umad_send)>("umad_send");
  if (HasQuirk("none")) return kSend(descriptor, agent, umad, length, timeout_ms, retries);
  Buffer outgoing = CopyOf(umad, length);
  for (Buffer& helper : Prepare(outgoing, length, timeout_ms != 0)) {
    kSend(descriptor, agent, helper.data(), IB_MAD_SIZE, timeout_ms, retries);
  }
  return kSend(descriptor, agent, outgoing.data(), length, timeout_ms, retries);
}

extern "C" [[gnu::visibility("default")]] int umad_recv(int descriptor, void* umad, int* length,
                                                        int timeout_ms) {
  static const auto kReceive = Next<decltype(::umad_recv)>("umad_recv");
  if (HasQuirk("none")) return kReceive(descriptor, umad, length, timeout_ms);
  Buffer incoming = TakeTooLong(descriptor);
  while (incoming.empty()) {
    int received = *length;
    const int agent = kReceive(descriptor, umad, &received, timeout_ms);
    if (agent < 0) return agent;
    incoming = CopyOf(umad, received);
    incoming.resize(umad_size() + received);
    if (!Complete(incoming)) incoming.clear();
  }
  return Deliver(descriptor, std::move(incoming), umad, length);
}

}  // namespace ibverify::equipment
