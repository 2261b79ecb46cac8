// Sets up an hfi1 device and its queue pairs, and stands in for the adapter, for
// memory regions and for completion queues. Each queue pair has a port of its own.
#include "drivers/infiniband/hw/hfi1/hfi.h"
#include "drivers/infiniband/hw/hfi1/qp.h"
#include "drivers/infiniband/hw/hfi1/verbs_txreq.h"
#include "drivers/infiniband/sw/rdmavt/qp.h"
#include "services.h"
#include "tid_bridge.h"

enum { kEngineCpu = 3, kLargestPayload = 10240, kStaticRate = 2500 };

static const struct bridge_hfi1_host* host;
static struct hfi1_devdata* dd;
static struct sdma_engine* engine;
static struct hfi1_ctxtdata* context;
static struct rvt_pd* domain;
static struct rvt_mregion* region;
static struct rvt_qp* qps[kBridgeQps];
static struct list_head in_dma;
static u8* payload;
static unsigned txreqs;
static unsigned long ahg_entries;

unsigned long hfi1_cap_mask;
unsigned int loopback;
unsigned short piothreshold = 256;
const enum ib_wc_opcode ib_hfi1_wc_opcode[RVT_OPERATION_MAX] = {};

static unsigned index_of(const struct rvt_qp* qp) { return qp->port_num - 1; }
static struct hfi1_qp_priv* private_of(const struct rvt_qp* qp) { return qp->priv; }
static struct work_struct* work_of(struct rvt_qp* qp) {
  return &iowait_get_ib_work(&private_of(qp)->s_iowait)->iowork;
}

// ---- Memory regions and completion queues ----

static void refer_to(struct rvt_sge* sge, u64 address, u32 size) {
  rvt_get_mr(region);
  *sge =
      (struct rvt_sge){.mr = region, .vaddr = (void*)address, .sge_length = size, .length = size};
}

int rvt_lkey_ok(struct rvt_lkey_table* table, struct rvt_pd* pd, struct rvt_sge* sge,
                struct rvt_sge* last, struct ib_sge* given, int access) {
  refer_to(sge, given->addr, given->length);
  return 1;
}

int rvt_rkey_ok(struct rvt_qp* qp, struct rvt_sge* sge, u32 size, u64 address, u32 key,
                int access) {
  refer_to(sge, address, size);
  return 1;
}

static void region_released(struct percpu_ref* references) {
  machine->fail("a memory region was released more often than it was taken");
}

int rvt_invalidate_rkey(struct rvt_qp* qp, u32 rkey) { return host->invalidate(rkey); }
RETURNS_ZERO(rvt_fast_reg_mr);

// What a read brings back is the receive path's business, and is not kept.
void rvt_copy_sge(struct rvt_qp* qp, struct rvt_sge_state* state, void* data, u32 size,
                  bool release, bool copy_last) {
  rvt_skip_sge(state, size, release);
}

bool rvt_cq_enter(struct rvt_cq* cq, struct ib_wc* entry, bool solicited) {
  host->complete(index_of(ibqp_to_rvtqp(entry->qp)), entry->wr_id,
                 entry->status == IB_WC_SUCCESS        ? kBridgeSuccess
                 : entry->status == IB_WC_WR_FLUSH_ERR ? kBridgeFlushed
                 : entry->status == IB_WC_LOC_PROT_ERR ? kBridgeProtectionError
                                                       : kBridgeOtherError);
  return true;
}

// ---- The adapter ----

void* bridge_allocate_txreq(void) {
  if (txreqs == host->txreqs) return NULL;
  ++txreqs;
  return bridge_allocate("kmem_cache_alloc", sizeof(struct verbs_txreq), GFP_ATOMIC);
}

void kmem_cache_free(struct kmem_cache* cache, void* txreq) {
  --txreqs;
  kfree(txreq);
}

int sdma_ahg_alloc(struct sdma_engine* sde) {
  const int entry = ffz(ahg_entries);

  if (entry >= host->ahg_entries) return -ENOSPC;
  __set_bit(entry, &ahg_entries);
  return entry;
}

void sdma_ahg_free(struct sdma_engine* sde, int entry) {
  REQUIRE(entry >= 0 && entry < kBridgeAhgEntries && __test_and_clear_bit(entry, &ahg_entries),
          "an AHG entry was freed that was not allocated");
}

bool workqueue_congested(int cpu, struct workqueue_struct* queue) {
  REQUIRE(cpu == kEngineCpu, "workqueue_congested() was asked about another CPU than the engine's");
  return machine->workqueue_congested();
}

static struct bridge_piece gather(struct rvt_sge_state* state, u32 size) {
  u32 done, part;

  REQUIRE(size <= kLargestPayload, "a packet's payload is larger than any MTU");
  REQUIRE(state || !size, "a packet has a payload size but no SGE state");
  for (done = 0; done < size; done += part) {
    part = rvt_get_sge_length(&state->sge, size - done);
    REQUIRE(part, "a packet's payload runs past the end of its SGE list");
    memcpy(payload + done, state->sge.vaddr, part);
    rvt_update_sge(state, part, false);
  }
  return (struct bridge_piece){payload, size};
}

static struct bridge_packet describe(struct rvt_qp* qp, struct verbs_txreq* tx) {
  const struct hfi1_ahg_info* ahg = private_of(qp)->s_ahg;
  const struct bridge_packet packet = {
      .qp = index_of(qp),
      .is_16b = tx->phdr.hdr.hdr_type,
      .header = {&tx->phdr.hdr.opah, tx->hdr_dwords * 4},
      .ahg_store = ahg->tx_flags & SDMA_TXREQ_F_AHG_COPY,
      .ahg_use = ahg->tx_flags & SDMA_TXREQ_F_USE_AHG,
      .ahg_entry = ahg->ahgidx,
      .ahg_edit_count = ahg->ahgcount,
      .ahg_edits = {ahg->ahgdesc[0], ahg->ahgdesc[1]},
      .is_urgent = tx->txreq.flags & SDMA_TXREQ_F_VIP,
  };

  REQUIRE(!(packet.ahg_store || packet.ahg_use) ||
              (ahg->ahgidx < kBridgeAhgEntries && test_bit(ahg->ahgidx, &ahg_entries)),
          "a packet names an AHG entry that is not allocated");
  return packet;
}

// Every packet goes by SDMA: its descriptors are made once, even if it has to wait.
int hfi1_verbs_send(struct rvt_qp* qp, struct hfi1_pkt_state* ps) {
  struct iowait* wait = &private_of(qp)->s_iowait;
  struct verbs_txreq* tx = ps->s_txreq;
  struct bridge_packet packet = {.qp = index_of(qp), .offered_before = true};
  const u32 flags = ps->wait == iowait_get_tid_work(wait) ? private_of(qp)->s_flags : qp->s_flags;

  REQUIRE(!spin_is_locked(&qp->s_lock), "hfi1_verbs_send() was called with s_lock held");
  REQUIRE(flags & RVT_S_BUSY, "a packet was sent without RVT_S_BUSY set");
  REQUIRE(tx->sde == engine, "a packet names another SDMA engine than its queue pair's");
  if (!sdma_txreq_built(&tx->txreq)) {
    packet = describe(qp, tx);
    packet.payload = gather(tx->ss, tx->s_cur_size);
    tx->wqe = qp->s_wqe;
    tx->txreq.num_desc = 1;
  }
  if (!host->send(&packet)) return wait->sleep(engine, ps->wait, &tx->txreq, 0, ps->pkts_sent);
  iowait_sdma_inc(wait);
  list_add_tail(&tx->txreq.list, &in_dma);
  return 0;
}

static int finish_dma(void) {
  struct verbs_txreq* tx = list_first_entry_or_null(&in_dma, struct verbs_txreq, txreq.list);
  struct rvt_qp* qp;

  if (!tx) return 0;
  qp = tx->qp;
  list_del(&tx->txreq.list);
  spin_lock(&qp->s_lock);
  if (qp->ibqp.qp_type == IB_QPT_RC) hfi1_rc_send_complete(qp, &tx->phdr.hdr);
  if (tx->wqe) rvt_send_complete(qp, tx->wqe, IB_WC_SUCCESS);
  spin_unlock(&qp->s_lock);
  hfi1_put_txreq(tx);
  if (iowait_sdma_dec(&private_of(qp)->s_iowait)) iowait_drain_wakeup(&private_of(qp)->s_iowait);
  return 1;
}

static void wake_waiters(void) {
  struct iowait *wait, *next;

  list_for_each_entry_safe(wait, next, &engine->dmawait, list) {
    list_del_init(&wait->list);
    wait->wakeup(wait, SDMA_AVAIL_REASON);
  }
}

static struct rvt_qp* acknowledging;

static u8 vl_of(u8 sc) { return (sc + 3) % 8; }

u32 driver_lstate(struct hfi1_pportdata* port) {
  return machine->should_fail("driver_lstate") ? IB_PORT_DOWN + get_random_u32() % 3
                                               : IB_PORT_ACTIVE;
}

u64 create_pbc(struct hfi1_pportdata* port, u64 flags, int rate, u32 vl, u32 dwords) {
  REQUIRE(vl == vl_of(private_of(acknowledging)->s_sc) && rate == kStaticRate,
          "an inline ACK's PBC lacks the queue pair's VL or static rate");
  return flags | dwords;
}

struct pio_buf* sc_buffer_alloc(struct send_context* sc, u32 dwords, pio_release_cb done,
                                void* argument) {
  static struct pio_buf buffer;

  if (machine->should_fail("sc_buffer_alloc")) {
    return get_random_u32() >> 31 ? NULL : ERR_PTR(-ECOMM);  // It is full, or is halted.
  }
  buffer.qw_written = dwords;
  return &buffer;
}

static void send_inline(struct hfi1_devdata* device, struct pio_buf* buffer, u64 pbc,
                        const void* header, size_t dwords) {
  const u64 bypass = PBC_PACKET_BYPASS | PBC_INSERT_BYPASS_ICRC;

  REQUIRE(!IS_ERR_OR_NULL(buffer), "an ACK was written without a PIO buffer");
  REQUIRE(buffer->qw_written == (pbc & PBC_LENGTH_DWS_SMASK),
          "an inline ACK's PIO buffer has another size than its PBC gives");
  host->send(&(struct bridge_packet){.qp = index_of(acknowledging),
                                     .is_16b = private_of(acknowledging)->hdr_type,
                                     .header = {header, dwords * 4},
                                     .is_inline = true,
                                     .pbc_dwords = pbc & PBC_LENGTH_DWS_SMASK,
                                     .pbc_bypass = (pbc & bypass) == bypass,
                                     .pbc_sc4 = !!(pbc & PBC_DC_INFO)});
}

// Gives the host every queued request, as rdmavt gives it to the local peer.
void rvt_ruc_loopback(struct rvt_qp* qp) {
  spin_lock(&qp->s_lock);
  while (qp->s_last != qp->s_head) {
    struct rvt_swqe* wqe = rvt_get_swqe_ptr(qp, qp->s_last);
    const bool is_read = wqe->wr.opcode == IB_WR_RDMA_READ;
    const bool is_atomic =
        wqe->wr.opcode == IB_WR_ATOMIC_CMP_AND_SWP || wqe->wr.opcode == IB_WR_ATOMIC_FETCH_AND_ADD;

    host->loop_back(index_of(qp), &(struct bridge_piece){wqe->sg_list[0].vaddr,
                                                         is_read || is_atomic ? 0 : wqe->length});
    rvt_send_complete(qp, wqe, IB_WC_SUCCESS);
  }
  spin_unlock(&qp->s_lock);
}

bool hfi1_process_ecn_slowpath(struct rvt_qp* qp, struct hfi1_packet* packet, bool prescan) {
  return hfi1_16B_get_fecn(packet->hdr);
}

RETURNS_ZERO(__sdma_txclean);
RETURNS_ZERO(__hfi1_trace_PIO);

// ---- Set-up ----

static bool may_send_at_once;

static void send_after_post(struct rvt_qp* qp) {
  if (may_send_at_once) {
    begin_atomic();
    hfi1_do_send_from_rvt(qp);
    end_atomic();
  } else {
    _hfi1_schedule_send(qp);
  }
}

static void start(const struct bridge_hfi1_host* given) {
  struct rvt_dev_info* rdi;
  int sc;

  host = given;
  hfi1_cap_mask = host->use_ahg ? HFI1_CAP_SDMA_AHG : 0;
  INIT_LIST_HEAD(&in_dma);
  payload = fixture_memory(kLargestPayload);

  dd = fixture_memory(sizeof(*dd));
  dd->num_pports = kBridgeQps;
  dd->pport = fixture_memory(kBridgeQps * sizeof(*dd->pport));
  dd->send_schedule = fixture_memory(sizeof(u64));
  dd->pio_inline_send = send_inline;
  INIT_LIST_HEAD(&dd->verbs_dev.txwait);
  for (sc = 0; sc < OPA_MAX_SCS; ++sc) ((u8*)dd->sc2vl)[sc] = vl_of(sc);

  rdi = &dd->verbs_dev.rdi;
  rdi->ports = fixture_memory(kBridgeQps * sizeof(*rdi->ports));
  rdi->post_parms = hfi1_post_parms;
  rdi->wc_opcode = ib_hfi1_wc_opcode;
  rdi->dparms.max_rdma_atomic = kBridgeAnswers;
  rdi->driver_f.do_send = send_after_post;
  rdi->driver_f.schedule_send = hfi1_schedule_send;
  rdi->driver_f.schedule_send_no_lock = _hfi1_schedule_send;
  rdi->driver_f.setup_wqe = hfi1_setup_wqe;
  rdi->driver_f.notify_error_qp = notify_error_qp;

  engine = fixture_memory(sizeof(*engine));
  engine->dd = dd;
  engine->cpu = kEngineCpu;
  INIT_LIST_HEAD(&engine->dmawait);
  context = fixture_memory(sizeof(*context));
  context->dd = dd;
  context->ppd = dd->pport;
  INIT_LIST_HEAD(&context->qp_wait_list);
  dd->rcd = &context;
  if (host->tid_segment_size) start_tid_rdma(host, context);
  domain = fixture_memory(sizeof(*domain));

  region = fixture_memory(sizeof(*region));
  region->refcount.percpu_count_ptr = __PERCPU_REF_ATOMIC;
  region->refcount.data = fixture_memory(sizeof(*region->refcount.data));
  region->refcount.data->release = region_released;
  atomic_long_set(&region->refcount.data->count, 1);
}

static void set_path(struct rvt_qp* qp, const struct bridge_path* path) {
  struct hfi1_pportdata* port = &dd->pport[index_of(qp)];
  struct rdma_ah_attr* address = &qp->remote_ah_attr;

  port->lid = path->lid;
  port->lmc = path->lmc;
  memset(port->pkeys, ~path->pkey, sizeof(port->pkeys));
  port->pkeys[path->pkey_index] = path->pkey;
  memcpy(port->guids, path->guids, sizeof(path->guids));
  port->ibport_data.rvp.gid_prefix = cpu_to_be64(path->gid_prefix);
  port->ibport_data.sl_to_sc[path->sl] = path->sc;

  *address = (struct rdma_ah_attr){.type = RDMA_AH_ATTR_TYPE_OPA, .port_num = qp->port_num};
  rdma_ah_set_dlid(address, path->dlid);
  rdma_ah_set_sl(address, path->sl);
  rdma_ah_set_path_bits(address, path->path_bits);
  if (path->has_grh) {
    rdma_ah_set_grh(address, NULL, path->flow_label, path->sgid_index, path->hop_limit,
                    path->traffic_class);
    rdma_ah_set_dgid_raw(address, (void*)path->dgid);
  }
  qp->s_pkey_index = path->pkey_index;
  qp->remote_qpn = path->destination_qp;
  private_of(qp)->s_sc = path->sc;
  private_of(qp)->hdr_type = path->is_16b ? HFI1_PKT_TYPE_16B : HFI1_PKT_TYPE_9B;
}

static void create_port(unsigned index) {
  struct hfi1_pportdata* port = &dd->pport[index];
  struct rvt_ibport* counters = &port->ibport_data.rvp;

  port->dd = dd;
  port->port = index + 1;
  port->hfi1_wq = fixture_memory(1);
  port->link_width_active = OPA_LINK_WIDTH_4X;
  counters->rc_acks = counters->rc_qacks = counters->rc_delayed_comp = fixture_memory(sizeof(u64));
  dd->verbs_dev.rdi.ports[index] = counters;
}

// The queue pair is ready to send.
static void create_qp(unsigned index, const struct bridge_qp* settings) {
  struct rvt_dev_info* rdi = &dd->verbs_dev.rdi;
  struct rvt_qp* qp = qps[index] = fixture_memory(sizeof(*qp));
  const u8 service = settings->is_rc ? IB_OPCODE_RC : IB_OPCODE_UC;

  create_port(index);
  qp->ibqp.device = &rdi->ibdev;
  qp->ibqp.pd = &domain->ibpd;
  qp->ibqp.qp_type = settings->is_rc ? IB_QPT_RC : IB_QPT_UC;
  qp->ibqp.srq = fixture_memory(sizeof(struct rvt_srq));  // So its ACKs give no credit count.
  qp->port_num = index + 1;
  qp->state = IB_QPS_RTS;
  qp->allowed_ops = service;
  qp->qp_access_flags = IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC;
  atomic_set(&qp->refcount, 1);
  INIT_LIST_HEAD(&qp->rspwait);

  qp->priv = qp_priv_alloc(rdi, qp);
  private_of(qp)->s_sde = engine;
  qp->s_ahgidx = -1;
  set_path(qp, &settings->path);
  qp->s_mig_state = IB_MIG_MIGRATED;
  qp->pmtu = settings->mtu;
  qp->log_pmtu = ilog2(settings->mtu);
  qp->srate_mbps = kStaticRate;
  qp->timeout_jiffies = settings->timeout_jiffies;
  qp->s_retry = qp->s_retry_cnt = qp->s_rnr_retry = qp->s_rnr_retry_cnt = 7;

  qp->s_size = settings->depth + 1 + rdi->dparms.reserved_operations;
  qp->s_max_sge = kBridgeSges;
  qp->s_wq =
      fixture_memory(qp->s_size * (sizeof(struct rvt_swqe) + kBridgeSges * sizeof(struct rvt_sge)));
  qp->s_state = qp->r_state = service | IB_OPCODE_SEND_LAST;
  qp->s_next_psn = qp->s_psn = qp->s_sending_psn = settings->first_psn;
  qp->s_last_psn = qp->s_sending_hpsn = settings->first_psn - 1;
  qp->s_ssn = 1;
  qp->s_max_rd_atomic = settings->max_reads;
  qp->s_flags = settings->unlimited_credit ? RVT_S_UNLIMITED_CREDIT : 0;

  qp->r_psn = settings->peer_psn;
  qp->s_ack_state = IB_OPCODE_RC_ACKNOWLEDGE;
  qp->s_ack_queue = fixture_memory(rvt_max_atomic(rdi) * sizeof(*qp->s_ack_queue));

  hfi1_qp_priv_init(rdi, qp, &(struct ib_qp_init_attr){.qp_type = qp->ibqp.qp_type});
  if (host->tid_segment_size) offer_tid_rdma(qp);
}

static void inspect(unsigned index, struct bridge_qp_state* state) {
  struct rvt_qp* qp = qps[index];
  struct iowait *own = &private_of(qp)->s_iowait, *wait;
  int place = 0;

  *state = (struct bridge_qp_state){
      .in_error = qp->state == IB_QPS_ERR,
      .scheduled = work_delay(work_of(qp)) == 0,
      .s_flags = qp->s_flags,
      .starved_cnt = own->starved_cnt,
      .timer_armed = !!(qp->s_flags & RVT_S_TIMER),
      .waits_for_reads = !!(qp->s_flags & (RVT_S_WAIT_RDMAR | RVT_S_WAIT_FENCE)),
      .local_ops_pending = atomic_read(&qp->local_ops_pending),
      .place_among_waiters = -1,
      .mr_references = atomic_long_read(&region->refcount.data->count) - 1,
      .qp_references = atomic_read(&qp->refcount) - 1,
      .txreqs = txreqs,
      .dma_mappings = tid_dma_mappings(),
  };
  for (place = 0; place < kBridgeAhgEntries; ++place)
    state->ahg_entries += ahg_entries >> place & 1;
  place = 0;
  list_for_each_entry(wait, &engine->dmawait, list) {
    if (wait == own) state->place_among_waiters = place;
    ++place;
  }
}

// ---- Events ----

static void lock_both(struct rvt_qp* qp) {
  spin_lock(&qp->r_lock);
  spin_lock(&qp->s_lock);
}

static void unlock_both(struct rvt_qp* qp) {
  spin_unlock(&qp->s_lock);
  spin_unlock(&qp->r_lock);
}

static void set_state(unsigned index, enum bridge_state state) {
  struct rvt_qp* qp = qps[index];

  lock_both(qp);
  if (state == kBridgeError) {
    rvt_error_qp(qp, IB_WC_WR_FLUSH_ERR);
  } else {
    qp->state = state == kBridgeDraining ? IB_QPS_SQD : IB_QPS_RTS;
    hfi1_schedule_send(qp);
  }
  unlock_both(qp);
}

static void set_migrated(unsigned index, int migrated) {
  qps[index]->s_mig_state = migrated ? IB_MIG_MIGRATED : IB_MIG_ARMED;
  if (migrated) qps[index]->s_flags |= HFI1_S_AHG_CLEAR;
}

static void migrate_to(unsigned index, const struct bridge_path* path) {
  set_path(qps[index], path);
  set_migrated(index, true);
}

static void request_becn(unsigned index) { qps[index]->s_flags |= RVT_S_ECN; }

static void make_header(unsigned index, const struct bridge_header* header) {
  struct rvt_qp* qp = qps[index];
  struct verbs_txreq* tx = get_txreq(&dd->verbs_dev, qp);
  struct hfi1_pkt_state ps = {.dev = &dd->verbs_dev,
                              .ibp = &dd->pport[index].ibport_data,
                              .ppd = &dd->pport[index],
                              .s_txreq = tx};
  struct hfi1_opa_header* hdr = &tx->phdr.hdr;
  const bool global = rdma_ah_get_ah_flags(&qp->remote_ah_attr) & IB_AH_GRH;
  struct ib_other_headers* ohdr = global ? &hdr->ibh.u.l.oth : &hdr->ibh.u.oth;
  struct bridge_packet packet;

  if (hdr->hdr_type == HFI1_PKT_TYPE_16B) {
    const bool multicast = hfi1_check_mcast(rdma_ah_get_dlid(&qp->remote_ah_attr));

    ohdr = global && multicast ? &hdr->opah.u.l.oth : &hdr->opah.u.oth;
  }
  memcpy(&ohdr->u, header->extensions.address, header->extensions.size);
  tx->hdr_dwords = (hdr->hdr_type == HFI1_PKT_TYPE_16B ? 7 : 5) + header->extensions.size / 4;
  tx->s_cur_size = header->payload_size;
  hfi1_make_ruc_header(qp, ohdr, header->bth0, qp->remote_qpn, header->bth2, header->middle, &ps);
  packet = describe(qp, tx);
  host->send(&packet);
  hfi1_put_txreq(tx);
}

static struct hfi1_packet packet_for(struct rvt_qp* qp) {
  acknowledging = qp;
  context->ppd = &dd->pport[index_of(qp)];
  return (struct hfi1_packet){.rcd = context, .qp = qp};
}

static void send_ack(unsigned index, unsigned psn, unsigned msn, unsigned nak, int becn) {
  struct hfi1_packet packet = packet_for(qps[index]);

  packet.qp->r_ack_psn = psn;
  packet.qp->r_msn = msn;
  packet.qp->r_nak_state = nak;
  hfi1_send_rc_ack(&packet, becn);
}

static int post(unsigned index, const struct bridge_request* request) {
  static const enum ib_wr_opcode kOpcodes[] = {
      [kBridgeSend] = IB_WR_SEND,
      [kBridgeSendImmediate] = IB_WR_SEND_WITH_IMM,
      [kBridgeWrite] = IB_WR_RDMA_WRITE,
      [kBridgeWriteImmediate] = IB_WR_RDMA_WRITE_WITH_IMM,
      [kBridgeSendInvalidate] = IB_WR_SEND_WITH_INV,
      [kBridgeRead] = IB_WR_RDMA_READ,
      [kBridgeCompareSwap] = IB_WR_ATOMIC_CMP_AND_SWP,
      [kBridgeFetchAdd] = IB_WR_ATOMIC_FETCH_AND_ADD,
      [kBridgeLocalInvalidate] = IB_WR_LOCAL_INV,
      [kBridgeRegister] = IB_WR_REG_MR,
  };
  union {
    struct ib_send_wr common;
    struct ib_rdma_wr rdma;
    struct ib_atomic_wr atomic;
    struct ib_reg_wr reg;
  } wr;
  struct ib_sge sges[kBridgeSges];
  const struct ib_send_wr* refused;
  unsigned i;

  memset(&wr, 0, sizeof(wr));
  for (i = 0; i < request->piece_count; ++i) {
    sges[i] =
        (struct ib_sge){.addr = (u64)request->pieces[i].address, .length = request->pieces[i].size};
  }
  wr.common.wr_id = request->id;
  wr.common.sg_list = sges;
  wr.common.num_sge = request->piece_count;
  wr.common.opcode = kOpcodes[request->opcode];
  wr.common.send_flags = IB_SEND_SIGNALED | (request->solicited ? IB_SEND_SOLICITED : 0) |
                         (request->fenced ? IB_SEND_FENCE : 0);
  if (request->opcode == kBridgeSendInvalidate || request->opcode == kBridgeLocalInvalidate) {
    wr.common.ex.invalidate_rkey = request->invalidate_rkey;
  } else {
    wr.common.ex.imm_data = cpu_to_be32(request->immediate);
  }
  if (request->opcode == kBridgeCompareSwap || request->opcode == kBridgeFetchAdd) {
    const bool swaps = request->opcode == kBridgeCompareSwap;

    wr.atomic.remote_addr = request->remote_address;
    wr.atomic.rkey = request->rkey;
    wr.atomic.compare_add = swaps ? request->compare : request->swap_or_add;
    wr.atomic.swap = swaps ? request->swap_or_add : ~request->swap_or_add;  // Or unused.
  } else {
    wr.rdma.remote_addr = request->remote_address;
    wr.rdma.rkey = request->rkey;
  }
  may_send_at_once = request->may_send_at_once;
  return rvt_post_send(&qps[index]->ibqp, &wr.common, &refused);
}

static void run(unsigned index, int in_thread) {
  struct work_struct* work = work_of(qps[index]);

  dequeue_work(work);
  if (in_thread) {
    work->func(work);
  } else {
    begin_atomic();
    hfi1_do_send_from_rvt(qps[index]);
    end_atomic();
  }
}

static int run_if_queued(unsigned index, enum bridge_work which) {
  struct hfi1_qp_priv* priv = private_of(qps[index]);
  struct work_struct* const works[] = {
      [kBridgeSendWork] = work_of(qps[index]),
      [kBridgeTidSendWork] = &iowait_get_tid_work(&priv->s_iowait)->iowork,
      [kBridgeTidResumeWork] = &priv->tid_rdma.trigger_work,
  };

  if (!dequeue_work(works[which])) return 0;
  works[which]->func(works[which]);
  return 1;
}

// What the receive interrupt does for a queue pair once its packets have been handled.
static void answer_deferred(struct hfi1_packet* packet) {
  struct rvt_qp* qp = packet->qp;
  const u8 wanted = qp->r_flags;

  if (list_empty(&qp->rspwait)) return;
  list_del_init(&qp->rspwait);
  qp->r_flags &= ~(RVT_R_RSP_NAK | RVT_R_RSP_SEND);
  if (wanted & RVT_R_RSP_NAK) hfi1_send_rc_ack(packet, false);
  spin_lock(&qp->s_lock);
  if (wanted & RVT_R_RSP_SEND) hfi1_schedule_send(qp);
  spin_unlock(&qp->s_lock);
  rvt_put_qp(qp);
}

// It comes as 16B, whose GRH is optional, from the address that the queue pair sends to.
static void receive(unsigned index, struct bridge_piece headers, struct bridge_piece payload,
                    int fecn) {
  struct rvt_qp* qp = qps[index];
  struct hfi1_packet packet = packet_for(qp);
  struct hfi1_16b_header link = {.lrh = {0, fecn ? OPA_16B_FECN_MASK : 0}};

  memcpy(&link.u.oth, headers.address, headers.size);
  packet.etype = RHF_RCV_TYPE_BYPASS;
  packet.hdr = &link;
  packet.ohdr = &link.u.oth;
  packet.opcode = ib_bth_get_opcode(packet.ohdr);
  packet.slid = rdma_ah_get_dlid(&qp->remote_ah_attr);
  packet.hlen = headers.size;
  packet.tlen = headers.size + payload.size + SIZE_OF_CRC * 4;
  packet.ebuf = packet.payload = (void*)payload.address;
  begin_atomic();
  spin_lock(&qp->r_lock);
  handler_of(packet.opcode)(&packet);
  spin_unlock(&qp->r_lock);
  answer_deferred(&packet);
  end_atomic();
}

static void expire_retry_timer(unsigned index) {
  struct rvt_qp* qp = qps[index];

  lock_both(qp);
  qp->s_flags &= ~RVT_S_TIMER;
  qp->s_retry = qp->s_retry_cnt;  // It never gives up.
  hfi1_restart_rc(qp, qp->s_last_psn + 1, true);
  hfi1_schedule_send(qp);
  unlock_both(qp);
}

static void expire_rnr_timer(unsigned index) { rvt_rc_rnr_retry(&qps[index]->s_rnr_timer); }

static int take_flow(unsigned index) { return take_tid_flow(qps[index]); }
static void release_flow(unsigned index) { hfi1_kern_clear_hw_flow(context, qps[index]); }

const struct bridge_hfi1 hfi1_bridge = {
    .start = start,
    .create_qp = create_qp,
    .inspect = inspect,
    .set_state = set_state,
    .set_migrated = set_migrated,
    .migrate_to = migrate_to,
    .request_becn = request_becn,
    .make_header = make_header,
    .send_ack = send_ack,
    .post = post,
    .run = run,
    .run_if_queued = run_if_queued,
    .wake_waiters = wake_waiters,
    .finish_dma = finish_dma,
    .receive = receive,
    .expire_retry_timer = expire_retry_timer,
    .expire_rnr_timer = expire_rnr_timer,
    .take_tid_flow = take_flow,
    .release_tid_flow = release_flow,
};
