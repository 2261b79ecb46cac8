#include "src/live/mad_port.h"

#include <infiniband/umad_sa.h>

#include <algorithm>
#include <thread>

#include "src/live/mad_channel.h"

namespace ibverify {
namespace {

using Packet = MadChannel::Packet;
using std::chrono::steady_clock;

ib_portid_t AddressOf(Lid lid, const LocalPort& local) {
  ib_portid_t address{};
  ib_portid_set(&address, Raw(lid), 1, IB_DEFAULT_QP1_QKEY);
  address.pkey_idx = local.default_pkey_index;
  return address;
}

void Build(const Get& get, const LocalPort& local, Packet& packet) {
  ib_rpc_t rpc{.method = IB_MAD_METHOD_GET, .attr = {get.attribute, get.modifier}, .trid = 1};
  ib_portid_t to{};
  if (get.target != nullptr) {
    rpc.mgtclass = IB_SMI_DIRECT_CLASS;
    rpc.mkey = get.target->m_key;
    to.drpath.cnt = std::min(get.target->route.size(), kMaxRouteLength);
    std::copy_n(get.target->route.begin(), to.drpath.cnt, to.drpath.p + 1);
  } else {
    rpc.mgtclass = IB_PERFORMANCE_CLASS;
    to = AddressOf(get.lid, local);
    mad_set_field(packet.mad() + IB_PC_DATA_OFFS, 0, IB_PC_PORT_SELECT_F, get.port_select);
  }
  mad_build_pkt(packet.data(), &rpc, &to, nullptr, nullptr);
}

void Build(const SaQuery& query, uint64_t sa_key, const LocalPort& local, Packet& packet) {
  ib_rpc_t rpc{.mgtclass = IB_SA_CLASS,
               .method = IB_MAD_METHOD_GET_TABLE,
               .attr = {query.attribute, 0},
               .trid = 1,
               .mask = query.components};
  ib_portid_t to = AddressOf(local.sm_lid, local);
  to.sl = local.sm_sl;
  mad_build_pkt(packet.data(), &rpc, &to, nullptr, nullptr);
  mad_set_field64(packet.mad(), 0, IB_SA_MKEY_F, sa_key);
  std::ranges::copy(query.record, packet.mad() + IB_SA_DATA_OFFS);
}

std::optional<SaTable> TableIn(std::span<uint8_t> mad, size_t least_record_size) {
  if (mad.size() < IB_SA_DATA_OFFS) return std::nullopt;
  const unsigned status = mad_get_field(mad.data(), 0, IB_MAD_STATUS_F);
  if (status == UMAD_SA_STATUS_NO_RECORDS << 8) return SaTable{};
  if (status != 0) return std::nullopt;
  SaTable table{.bytes = {mad.begin() + IB_SA_DATA_OFFS, mad.end()},
                .record_size = 8 * size_t{mad_get_field(mad.data(), 0, IB_SA_ATTROFFS_F)}};
  if (table.record_size == 0) return SaTable{};
  if (table.record_size < least_record_size) return std::nullopt;
  table.truncated = table.bytes.size() % table.record_size != 0;
  return table;
}

}  // namespace

MadPort::MadPort(const MadOptions& options)
    : local_(FindLocalPort(options.device, options.port)),
      channel_(std::make_unique<MadChannel>(local_, options)) {}

MadPort::~MadPort() = default;

void MadPort::GetAll(size_t count, const std::function<std::optional<Get>(size_t)>& request,
                     const std::function<void(size_t, Answer)>& answer) {
  channel_->Exchange(
      count,
      [&](size_t index, Packet& packet) {
        const std::optional<Get> get = request(index);
        if (get) Build(*get, local_, packet);
        return get.has_value();
      },
      [&](size_t index, std::span<uint8_t> mad) {
        static_assert(IB_SMP_DATA_OFFS == IB_PC_DATA_OFFS);
        if (mad.empty()) return answer(index, {});
        if (mad_get_field(mad.data(), 0, IB_DRSMP_STATUS_F) != 0) {
          return answer(index, {.refused = true});
        }
        answer(index, {.data = mad.data() + IB_SMP_DATA_OFFS});
      });
}

void MadPort::Rest(std::chrono::nanoseconds worked) {
  rest_owed_ += worked;
  if (rest_owed_ < std::chrono::milliseconds(5)) return;
  std::this_thread::sleep_for(rest_owed_);
  rest_owed_ = {};
}

std::optional<SaTable> MadPort::GetTable(const SaQuery& query, uint64_t sa_key) {
  if (local_.sm_lid == kNoLid) return std::nullopt;
  const steady_clock::time_point start = steady_clock::now();
  std::optional<SaTable> table;
  channel_->Exchange(
      1,
      [&](size_t, Packet& packet) {
        Build(query, sa_key, local_, packet);
        return true;
      },
      [&](size_t, std::span<uint8_t> mad) { table = TableIn(mad, query.record.size()); });
  if (table) Rest(steady_clock::now() - start);
  return table;
}

}  // namespace ibverify
