#include "src/live/mad_port.h"

#include <infiniband/mad.h>
#include <infiniband/umad.h>
#include <infiniband/umad_sa.h>

#include <algorithm>
#include <cstring>
#include <thread>

#include "src/fabric/input_error.h"

namespace ibverify {
namespace {

using std::chrono::steady_clock;

constexpr int kRmppVersion = 1;

}  // namespace

LocalPort FindLocalPort(const MadOptions& options) {
  umad_port_t port{};
  const char* device = options.device.empty() ? nullptr : options.device.c_str();
  if (umad_init() < 0 || umad_get_port(device, options.port, &port) < 0) {
    throw InputError(device == nullptr && options.port == 0
                         ? "this host has no InfiniBand port; is the module ib_umad loaded?"
                         : "this host has no InfiniBand port that fits -C and -P; see ibstat");
  }
  const LocalPort local{.device = port.ca_name,
                        .number = static_cast<unsigned>(port.portnum),
                        .lid = static_cast<Lid>(port.base_lid),
                        .sm_lid = static_cast<Lid>(port.sm_lid),
                        .sm_sl = port.sm_sl,
                        .gid_prefix = be64toh(port.gid_prefix)};
  const bool ethernet = std::string_view(port.link_layer) == "Ethernet";
  umad_release_port(&port);
  if (ethernet) {
    throw InputError(fmt::format("{} port {} is Ethernet, which has no subnet to read",
                                 local.device, local.number));
  }
  return local;
}

MadPort::MadPort(LocalPort local, MadOptions options)
    : local_(std::move(local)),
      options_(std::move(options)),
      descriptor_(umad_open_port(local_.device.c_str(), local_.number)) {
  if (descriptor_ >= 0) {
    smp_agent_ = umad_register(descriptor_, IB_SMI_DIRECT_CLASS, 1, 0, nullptr);
    performance_agent_ = umad_register(descriptor_, IB_PERFORMANCE_CLASS, 1, 0, nullptr);
    sa_agent_ = umad_register(descriptor_, IB_SA_CLASS, 2, kRmppVersion, nullptr);
    if (std::min({smp_agent_, performance_agent_, sa_agent_}) >= 0) {
      buffer_.resize(umad_size() + IB_MAD_SIZE);
      return;
    }
    umad_close_port(descriptor_);
  }
  throw InputError(fmt::format("cannot send MADs from {} port {}", local_.device, local_.number));
}

MadPort::~MadPort() { umad_close_port(descriptor_); }

uint8_t* MadPort::mad() { return static_cast<uint8_t*>(umad_get_mad(buffer_.data())); }

// The kernel owns the upper half.
uint32_t MadPort::received_transaction() { return mad_get_field64(mad(), 0, IB_MAD_TRID_F); }

void MadPort::SendBuffer(int agent) {
  if (umad_send(descriptor_, agent, buffer_.data(), IB_MAD_SIZE, options_.timeout_ms, kMadRetries) <
      0) {
    throw InputError(local_.device, fmt::format("cannot send a MAD: {}", std::strerror(errno)));
  }
}

uint32_t MadPort::Send(const Get& get) {
  std::memset(buffer_.data(), 0, umad_size() + IB_MAD_SIZE);
  ib_rpc_t rpc{.method = IB_MAD_METHOD_GET,
               .attr = {get.attribute, get.modifier},
               .trid = ++last_transaction_};
  ib_portid_t to{};
  if (get.route != nullptr) {
    rpc.mgtclass = IB_SMI_DIRECT_CLASS;
    rpc.mkey = options_.m_key;
    to.drpath.cnt = std::min<int>(get.route->size(), IB_SUBNET_PATH_HOPS_MAX - 1);
    std::copy_n(get.route->begin(), to.drpath.cnt, to.drpath.p + 1);
  } else {
    rpc.mgtclass = IB_PERFORMANCE_CLASS;
    ib_portid_set(&to, Raw(get.lid), 1, IB_DEFAULT_QP1_QKEY);
    mad_set_field(mad() + IB_PC_DATA_OFFS, 0, IB_PC_PORT_SELECT_F, get.port_select);
  }
  mad_build_pkt(buffer_.data(), &rpc, &to, nullptr, nullptr);
  SendBuffer(get.route != nullptr ? smp_agent_ : performance_agent_);
  return last_transaction_;
}

uint32_t MadPort::Send(const SaQuery& query) {
  std::memset(buffer_.data(), 0, umad_size() + IB_MAD_SIZE);
  ib_rpc_t rpc{.mgtclass = IB_SA_CLASS,
               .method = IB_MAD_METHOD_GET_TABLE,
               .attr = {query.attribute, 0},
               .trid = ++last_transaction_,
               .mask = query.components};
  ib_portid_t to{};
  ib_portid_set(&to, Raw(local_.sm_lid), 1, IB_DEFAULT_QP1_QKEY);
  to.sl = local_.sm_sl;
  mad_build_pkt(buffer_.data(), &rpc, &to, nullptr, nullptr);
  mad_set_field64(mad(), 0, IB_SA_MKEY_F, query.key);
  std::ranges::copy(query.record, mad() + IB_SA_DATA_OFFS);
  SendBuffer(sa_agent_);
  return last_transaction_;
}

size_t MadPort::Receive() {
  // The kernel reports a timeout as a MAD, so this one matters only where it does not.
  const std::chrono::milliseconds patience(options_.timeout_ms * (kMadRetries + 2));
  const steady_clock::time_point deadline = steady_clock::now() + patience;
  do {
    int length = buffer_.size() - umad_size();
    if (umad_recv(descriptor_, buffer_.data(), &length, options_.timeout_ms) >= 0) return length;
    if (errno == ENOSPC) buffer_.resize(umad_size() + length);
  } while (steady_clock::now() < deadline);
  return 0;
}

void MadPort::GetAll(size_t count, const std::function<std::optional<Get>(size_t)>& request,
                     const std::function<void(size_t, uint8_t*)>& answer) {
  struct InFlight {
    uint32_t transaction;
    size_t index;
  };
  std::vector<InFlight> flight;
  for (size_t next = 0; next < count || !flight.empty();) {
    if (next < count && flight.size() < options_.outstanding) {
      if (const std::optional<Get> get = request(next)) flight.push_back({Send(*get), next});
      ++next;
    } else if (Receive() == 0) {
      for (const InFlight& lost : flight) answer(lost.index, nullptr);
      flight.clear();
    } else if (const auto sent =
                   std::ranges::find(flight, received_transaction(), &InFlight::transaction);
               sent != flight.end()) {
      static_assert(IB_SMP_DATA_OFFS == IB_PC_DATA_OFFS);
      const bool good =
          umad_status(buffer_.data()) == 0 && mad_get_field(mad(), 0, IB_DRSMP_STATUS_F) == 0;
      answer(sent->index, good ? mad() + IB_SMP_DATA_OFFS : nullptr);
      flight.erase(sent);
    }
  }
}

void MadPort::Rest(std::chrono::nanoseconds worked) {
  rest_owed_ += worked;
  if (rest_owed_ < std::chrono::milliseconds(5)) return;
  std::this_thread::sleep_for(rest_owed_);
  rest_owed_ = {};
}

std::optional<SaTable> MadPort::GetTable(const SaQuery& query) {
  if (local_.sm_lid == kNoLid) return std::nullopt;
  const steady_clock::time_point start = steady_clock::now();
  const uint32_t transaction = Send(query);
  size_t length = 0;
  do {
    length = Receive();
  } while (length != 0 && received_transaction() != transaction);
  if (length < IB_SA_DATA_OFFS || umad_status(buffer_.data()) != 0) return std::nullopt;
  Rest(steady_clock::now() - start);
  const unsigned status = mad_get_field(mad(), 0, IB_MAD_STATUS_F);
  if (status == UMAD_SA_STATUS_NO_RECORDS << 8) return SaTable{};
  if (status != 0) return std::nullopt;
  SaTable table{.bytes = {mad() + IB_SA_DATA_OFFS, mad() + length},
                .record_size = 8 * size_t{mad_get_field(mad(), 0, IB_SA_ATTROFFS_F)}};
  if (table.record_size == 0) return SaTable{};
  if (table.record_size < query.record.size()) return std::nullopt;
  table.truncated = table.bytes.size() % table.record_size != 0;
  return table;
}

}  // namespace ibverify
