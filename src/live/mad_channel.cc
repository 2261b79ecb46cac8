#include "src/live/mad_channel.h"

#include <infiniband/umad_sa.h>

#include <algorithm>
#include <cstring>

#include "src/fabric/input_error.h"

namespace ibverify {
namespace {

using std::chrono::milliseconds;

constexpr unsigned kTries = 3;
constexpr unsigned kMostBusyAnswers = 12;
// A transaction id is a serial number, and then the number of the try. The kernel owns
// the upper 32 bits, and refuses an id that is in use.
constexpr unsigned kTryBits = 4;
static_assert(kTries + kMostBusyAnswers < 1U << kTryBits);

[[noreturn]] void FailToOpen(const DevicePort& port) {
  throw InputError(
      fmt::format("cannot send MADs from {} port {}; that takes access to /dev/infiniband/umad*",
                  port.device, port.number));
}

unsigned ClassOf(uint8_t* mad) { return mad_get_field(mad, 0, IB_MAD_MGMTCLASS_F); }
uint32_t TransactionOf(uint8_t* mad) { return mad_get_field64(mad, 0, IB_MAD_TRID_F); }

bool SaysBusy(uint8_t* mad) {
  const unsigned status = mad_get_field(mad, 0, IB_DRSMP_STATUS_F);
  return (status & IB_MAD_STS_BUSY) != 0 ||
         (ClassOf(mad) == IB_SA_CLASS && status == UMAD_SA_STATUS_NO_RESOURCES << 8);
}

}  // namespace

MadChannel::Descriptor::Descriptor(const DevicePort& port)
    : number_(umad_open_port(port.device.c_str(), port.number)) {
  if (number_ < 0) FailToOpen(port);
}

MadChannel::Descriptor::~Descriptor() { umad_close_port(number_); }

uint32_t MadChannel::Request::transaction() const {
  return serial << kTryBits | (losses + busy_answers);
}

MadChannel::MadChannel(const LocalPort& local, const MadOptions& options)
    : options_(options), received_(sizeof(Packet)) {
  Register(local.smi, IB_SMI_DIRECT_CLASS, 1, 0);
  Register(local.general, IB_PERFORMANCE_CLASS, 1, 0);
  Register(local.general, IB_SA_CLASS, UMAD_SA_CLASS_VERSION, 1);
}

void MadChannel::Register(const DevicePort& port, int management_class, int version,
                          int rmpp_version) {
  const int descriptor = descriptors_.try_emplace(port.device, port).first->second.get();
  const int id = umad_register(descriptor, management_class, version, rmpp_version, nullptr);
  if (id < 0) FailToOpen(port);
  agents_[management_class] = {descriptor, id};
}

const MadChannel::Agent& MadChannel::AgentOf(Request& request) const {
  return agents_.at(ClassOf(request.packet.mad()));
}

// Each SMP that a switch drops raises a counter that we judge, so drops slow us down for good.
size_t MadChannel::Window() const {
  constexpr unsigned kFewDrops = 8;
  if (dropped_smps_ == 0) return options_.outstanding;
  return dropped_smps_ < kFewDrops ? std::min(options_.outstanding, 2U) : 1;
}

void MadChannel::Send(Request& request) {
  mad_set_field64(request.packet.mad(), 0, IB_MAD_TRID_F, request.transaction());
  const Agent& agent = AgentOf(request);
  if (umad_send(agent.descriptor, agent.id, request.packet.data(), IB_MAD_SIZE, options_.timeout_ms,
                /*retries=*/0) < 0) {
    throw InputError(fmt::format("cannot send a MAD: {}", std::strerror(errno)));
  }
  // The kernel reports a timeout as a MAD, so this one matters only where it does not.
  request.due = Clock::now() + milliseconds(options_.timeout_ms * 5 / 4 + 10);
  request.waits_to_resend = false;
}

std::span<uint8_t> MadChannel::Receive(int descriptor, Clock::time_point deadline) {
  const int wait_ms =
      std::max<int64_t>(1, std::chrono::ceil<milliseconds>(deadline - Clock::now()).count());
  for (;;) {
    const int room = received_.size() - umad_size();
    int length = room;
    if (umad_recv(descriptor, received_.data(), &length, wait_ms) >= 0) {
      return {static_cast<uint8_t*>(umad_get_mad(received_.data())), static_cast<size_t>(length)};
    }
    if (errno != ENOSPC || length <= room) return {};
    received_.resize(umad_size() + length);
  }
}

bool MadChannel::OnLoss(Request& request, const Handle& handle) {
  if (++request.losses < kTries) {
    Send(request);
    return true;
  }
  handle(request.index, {});
  return false;
}

bool MadChannel::OnReceived(Request& request, std::span<uint8_t> mad, const Handle& handle) {
  const bool timed_out = umad_status(received_.data()) != 0;
  if (!timed_out && !SaysBusy(mad.data())) {
    dropped_smps_ += request.losses != 0 && ClassOf(mad.data()) == IB_SMI_DIRECT_CLASS;
    handle(request.index, mad);
    return false;
  }
  if (TransactionOf(mad.data()) != request.transaction()) return true;  // Of an earlier try.
  if (timed_out) return OnLoss(request, handle);
  if (request.busy_answers == kMostBusyAnswers) {
    handle(request.index, {});
    return false;
  }
  const unsigned pause_ms = std::min(1U << request.busy_answers++, options_.timeout_ms / 4);
  request.due = Clock::now() + milliseconds(pause_ms);
  request.waits_to_resend = true;
  return true;
}

void MadChannel::Exchange(size_t count, const Build& build, const Handle& handle) {
  std::vector<Request> flight;
  for (size_t next = 0; next < count || !flight.empty();) {
    if (next < count && flight.size() < Window()) {
      Request request{.index = next++};
      if (!build(request.index, request.packet)) continue;
      request.serial = last_serial_ = (last_serial_ + 1) % (1U << (32 - kTryBits));
      Send(flight.emplace_back(request));
      continue;
    }
    const auto first = std::ranges::min_element(flight, {}, &Request::due);
    if (first->waits_to_resend && Clock::now() >= first->due) {
      Send(*first);
      continue;
    }
    // An answer that is waiting counts, however late we are in looking.
    const std::span<uint8_t> mad = Receive(AgentOf(*first).descriptor, first->due);
    if (mad.empty()) {
      const bool lost = !first->waits_to_resend && Clock::now() >= first->due;
      if (lost && !OnLoss(*first, handle)) flight.erase(first);
      continue;
    }
    const auto request =
        std::ranges::find(flight, TransactionOf(mad.data()) >> kTryBits, &Request::serial);
    if (request != flight.end() && !OnReceived(*request, mad, handle)) flight.erase(request);
  }
}

}  // namespace ibverify
