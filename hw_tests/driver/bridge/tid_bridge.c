// Sets up TID RDMA, and stands in for the adapter's receive array and flow table.
#include "tid_bridge.h"

#include "drivers/infiniband/hw/hfi1/exp_rcv.h"
#include "drivers/infiniband/hw/hfi1/hfi.h"
#include "drivers/infiniband/hw/hfi1/qp.h"
#include "drivers/infiniband/sw/rdmavt/qp.h"
#include "services.h"

enum { kContext = 5, kTidGroupSize = 8 };

static const struct bridge_hfi1_host* host;
static int mappings;

// ---- The adapter ----

void hfi1_put_tid(struct hfi1_devdata* dd, u32 entry, u32 type, unsigned long address, u16 order) {
  const unsigned size = type == PT_EXPECTED ? PAGE_SIZE << (order - 1) : 0;

  host->program_tid(entry, (struct bridge_piece){(void*)address, size});
}

bool is_urg_masked(struct hfi1_ctxtdata* context) { return get_random_u32() >> 31; }

u16 enum_to_mtu(int mtu) { return 128 << (mtu < OPA_MTU_8192 ? mtu : 6); }

RETURNS_ZERO(hfi1_set_ctxt_jkey);
RETURNS_ZERO(write_csr);

static int map(struct bridge_piece piece) {
  ++mappings;
  return true;
}
static void unmap(struct bridge_piece piece) { --mappings; }
int tid_dma_mappings(void) { return mappings; }

// ---- Set-up ----

// The driver uses TID RDMA from 256 KiB on. With smaller segments, which keep cases short and
// quick, a request of one segment is enough.
static int setup_wqe(struct rvt_qp* qp, struct rvt_swqe* wqe, bool* call_send) {
  const int error = hfi1_setup_wqe(qp, wqe, call_send);

  if (wqe->length >= host->tid_segment_size && wqe->length < TID_RDMA_MIN_SEGMENT_SIZE) {
    setup_tid_rdma_wqe(qp, wqe);
  }
  return error;
}

void start_tid_rdma(const struct bridge_hfi1_host* given, struct hfi1_ctxtdata* context) {
  struct hfi1_devdata* dd = context->dd;
  struct rvt_dev_info* rdi = &dd->verbs_dev.rdi;

  host = given;
  map_for_dma = map;
  unmap_from_dma = unmap;
  hfi1_cap_mask |= HFI1_CAP_TID_RDMA | HFI1_CAP_OPFN;
  rdi->dparms.reserved_operations = 1;
  rdi->driver_f.setup_wqe = setup_wqe;
  rdi->ibdev.ops.post_send = rvt_post_send;
  dd->pcidev = fixture_memory(sizeof(*dd->pcidev));
  dd->rcv_entries.group_size = kTidGroupSize;

  context->ctxt = kContext;
  context->expected_count = host->tid_entries;
  INIT_LIST_HEAD(&context->flow_queue.queue_head);
  INIT_LIST_HEAD(&context->rarr_queue.queue_head);
  hfi1_exp_tid_group_init(context);
  hfi1_kern_exp_rcv_init(context, false);
  hfi1_kern_init_ctxt_generations(context);
  context->flow_mask = GENMASK(RXE_NUM_TID_FLOWS - 1, 0);
  __clear_bit(get_random_u32() / (U32_MAX / RXE_NUM_TID_FLOWS + 1), &context->flow_mask);
}

void offer_tid_rdma(struct rvt_qp* qp) {
  struct hfi1_qp_priv* priv = qp->priv;

  opfn_qp_init(qp, &(struct ib_qp_attr){.qp_state = IB_QPS_RTS, .retry_cnt = qp->s_retry_cnt},
               IB_QP_STATE | IB_QP_RETRY_CNT | IB_QP_TIMEOUT);
  priv->tid_rdma.local.max_len = host->tid_segment_size;
}

// ---- Events ----

int take_tid_flow(struct rvt_qp* qp) {
  struct hfi1_ctxtdata* context = ((struct hfi1_qp_priv*)qp->priv)->rcd;

  return ffz(context->flow_mask) < RXE_NUM_TID_FLOWS &&
         list_empty(&context->flow_queue.queue_head) && !hfi1_kern_setup_hw_flow(context, qp);
}

packet_handler handler_of(unsigned opcode) {
  switch (opcode) {
    case TID_OP(WRITE_REQ):
      return hfi1_rc_rcv_tid_rdma_write_req;
    case TID_OP(WRITE_RESP):
      return hfi1_rc_rcv_tid_rdma_write_resp;
    case TID_OP(WRITE_DATA):
    case TID_OP(WRITE_DATA_LAST):
      return hfi1_rc_rcv_tid_rdma_write_data;
    case TID_OP(READ_REQ):
      return hfi1_rc_rcv_tid_rdma_read_req;
    case TID_OP(READ_RESP):
      return hfi1_rc_rcv_tid_rdma_read_resp;
    case TID_OP(ACK):
      return hfi1_rc_rcv_tid_rdma_ack;
    default:
      return hfi1_rc_rcv;
  }
}
