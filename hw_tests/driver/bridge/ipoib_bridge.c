// Sets up an IPoIB interface in connected mode, and stands in for socket buffers,
// DMA, verbs and the connection manager.
#include <rdma/ib_cm.h>

#include "drivers/infiniband/ulp/ipoib/ipoib.h"
#include "services.h"

enum { kMostQps = 128, kLocalKey = 0x1234, kDatagramQp = 0x48 };

struct connection {
  struct ib_cm_id id;
  struct ib_qp qp;
  struct ib_qp_cap cap;
  enum ib_qp_state state;
  u32 receive_psn;
  bool id_is_live, qp_is_live;
};

static const struct bridge_ipoib_host* host;
static struct net_device* device;
static struct ipoib_dev_priv* priv;
static struct connection* connections[kMostQps];  // 0 is the listener.
static struct connection* connecting;
static struct ib_srq_attr srq_limits;
static u64 drain_id;
static unsigned rejects, disconnect_replies;
static int cm_ids, srqs;

int ipoib_recvq_size;
int ipoib_debug_level;
unsigned long page_offset_base, vmemmap_base, phys_base;

// ---- Pages and socket buffers ----

struct page* bridge_allocate_page(gfp_t flags) {
  void* memory;

  if (gfpflags_allow_blocking(flags)) require_may_sleep();
  memory = host->allocate(PAGE_SIZE);
  return memory ? memset(virt_to_page(memory), 0, sizeof(struct page)) : NULL;
}

void __free_pages(struct page* page, unsigned int order) {
  host->free(page_address(page), PAGE_SIZE << order);
}

static unsigned head_size(const struct sk_buff* skb) {
  return skb->end + sizeof(struct skb_shared_info);
}

// The head has no more room than was asked for, so that any overrun shows.
struct sk_buff* __netdev_alloc_skb(struct net_device* dev, unsigned int size, gfp_t flags) {
  const unsigned end = NET_SKB_PAD + size;
  u8* head = host->allocate(end + sizeof(struct skb_shared_info));
  struct sk_buff* skb;

  if (!head) return NULL;
  skb = bridge_allocate("skbuff_head_cache", sizeof(*skb), __GFP_ZERO);
  skb->dev = dev;
  skb->head = skb->data = head;
  skb->end = end;
  skb->mac_header = ~0;
  memset(head, 0xA5, min(end, 128U));
  memset(skb_shinfo(skb), 0, sizeof(struct skb_shared_info));
  skb_reserve(skb, NET_SKB_PAD);
  return skb;
}

void bridge_free_skb(struct sk_buff* skb) {
  int i;

  if (!skb) return;
  for (i = 0; i < skb_shinfo(skb)->nr_frags; ++i) {
    __free_pages(skb_frag_page(&skb_shinfo(skb)->frags[i]), 0);
  }
  host->free(skb->head, head_size(skb));
  kfree(skb);
}

// These take the buffer first, and then a reason whose type differs between releases.
#define FREES_SKB(name) \
  asm(".pushsection .text\n.globl " #name "\n" #name ": jmp bridge_free_skb\n.popsection")
FREES_SKB(__dev_kfree_skb_any);
FREES_SKB(consume_skb);
FREES_SKB(dev_kfree_skb_any_reason);
FREES_SKB(kfree_skb_reason);

void* skb_put(struct sk_buff* skb, unsigned int size) {
  REQUIRE(skb->tail + size <= skb->end, "skb_over_panic: skb_put() past the end of the head");
  return __skb_put(skb, size);
}

void* skb_push(struct sk_buff* skb, unsigned int size) {
  REQUIRE(size <= skb_headroom(skb), "skb_under_panic: skb_push() before the start of the head");
  return __skb_push(skb, size);
}

void* skb_pull(struct sk_buff* skb, unsigned int size) { return skb_pull_inline(skb, size); }

int netif_receive_skb(struct sk_buff* skb) {
  const struct skb_shared_info* shared = skb_shinfo(skb);
  struct bridge_skb described = {
      .head = skb->head,
      .mac_header = skb->head + skb->mac_header,
      .data = skb->data,
      .tail = skb_tail_pointer(skb),
      .end = skb_end_pointer(skb),
      .head_size = head_size(skb),
      .len = skb->len,
      .data_len = skb->data_len,
      .truesize_added = skb->truesize,
      .nr_frags = shared->nr_frags,
      .protocol = be16_to_cpu(skb->protocol),
      .is_for_host = skb->pkt_type == PACKET_HOST,
      .names_device = skb->dev == device,
  };
  int i;

  REQUIRE(shared->nr_frags <= kBridgeFragments, "nr_frags is larger than MAX_SKB_FRAGS");
  for (i = 0; i < shared->nr_frags; ++i) {
    described.frags[i] = (struct bridge_piece){skb_frag_address(&shared->frags[i]),
                                               skb_frag_size(&shared->frags[i])};
  }
  host->deliver(&described);
  kfree(skb);
  return NET_RX_SUCCESS;
}

// ---- DMA ----

static struct bridge_piece dma_piece(u64 address, size_t size, enum dma_data_direction direction) {
  REQUIRE(direction == DMA_FROM_DEVICE, "a receive buffer's DMA direction is not DMA_FROM_DEVICE");
  return (struct bridge_piece){(void*)address, size};
}

dma_addr_t dma_map_page_attrs(struct device* dev, struct page* page, size_t offset, size_t size,
                              enum dma_data_direction direction, unsigned long attributes) {
  const u64 address = (u64)page_address(page) + offset;

  return map_for_dma(dma_piece(address, size, direction)) ? address : DMA_MAPPING_ERROR;
}

void dma_unmap_page_attrs(struct device* dev, dma_addr_t address, size_t size,
                          enum dma_data_direction direction, unsigned long attributes) {
  unmap_from_dma(dma_piece(address, size, direction));
}

#ifdef CONFIG_DMA_NEED_SYNC
#define dma_sync_single_for_cpu __dma_sync_single_for_cpu
#define dma_sync_single_for_device __dma_sync_single_for_device
#endif

void dma_sync_single_for_cpu(struct device* dev, dma_addr_t address, size_t size,
                             enum dma_data_direction direction) {
  host->sync(dma_piece(address, size, direction), true);
}

void dma_sync_single_for_device(struct device* dev, dma_addr_t address, size_t size,
                                enum dma_data_direction direction) {
  host->sync(dma_piece(address, size, direction), false);
}

// ---- Verbs ----

static struct connection* live_qp(struct ib_qp* qp) {
  struct connection* connection = container_of(qp, struct connection, qp);

  REQUIRE(connection->qp_is_live, "a queue pair was used after ib_destroy_qp()");
  return connection;
}

static int post_buffer(unsigned qp, const struct ib_recv_wr* wr, unsigned most_sges) {
  const u64 tags = IPOIB_OP_CM | IPOIB_OP_RECV;
  struct bridge_piece pieces[kBridgeFragments];
  int i;

  REQUIRE(!wr->next, "a receive work request leads on to another");
  REQUIRE((wr->wr_id & tags) == tags, "a receive's wr_id lacks IPOIB_OP_CM or IPOIB_OP_RECV");
  REQUIRE(wr->num_sge <= most_sges && wr->num_sge <= kBridgeFragments,
          "a receive has more SGEs than its queue was created for");
  for (i = 0; i < wr->num_sge; ++i) {
    REQUIRE(wr->sg_list[i].lkey == kLocalKey, "a receive's SGE has the wrong lkey");
    pieces[i] = (struct bridge_piece){(void*)wr->sg_list[i].addr, wr->sg_list[i].length};
  }
  return host->post(qp, wr->wr_id & ~tags, pieces, wr->num_sge) ? 0 : -ENOMEM;
}

static int post_srq_recv(struct ib_srq* srq, const struct ib_recv_wr* wr,
                         const struct ib_recv_wr** refused) {
  return post_buffer(0, wr, srq_limits.max_sge);
}

static int post_recv(struct ib_qp* qp, const struct ib_recv_wr* wr,
                     const struct ib_recv_wr** refused) {
  const struct ib_qp_cap* cap = &live_qp(qp)->cap;

  REQUIRE(cap->max_recv_wr >= host->ring_size, "a receive queue is smaller than its ring");
  return post_buffer(qp->qp_num, wr, cap->max_recv_sge);
}

static int post_send(struct ib_qp* qp, const struct ib_send_wr* wr,
                     const struct ib_send_wr** refused) {
  REQUIRE(live_qp(qp)->cap.max_send_wr, "a send was posted to a queue pair without a send queue");
  drain_id = wr->wr_id;
  host->qp_event(qp->qp_num, kBridgeQpDrainPosted);
  return 0;
}

struct ib_srq* ib_create_srq_user(struct ib_pd* pd, struct ib_srq_init_attr* attributes,
                                  struct ib_usrq_object* object, struct ib_udata* data) {
  struct ib_srq* srq = fixture_memory(sizeof(*srq));

  if (!host->srq_sges) return ERR_PTR(-EOPNOTSUPP);
  srq_limits = attributes->attr;
  REQUIRE(srq_limits.max_wr >= host->ring_size, "the SRQ is smaller than its ring");
  REQUIRE(srq_limits.max_sge <= host->srq_sges, "the SRQ has more SGEs than the device allows");
  srq->device = priv->ca;
  ++srqs;
  return srq;
}

int ib_destroy_srq_user(struct ib_srq* srq, struct ib_udata* data) {
  --srqs;
  host->qp_event(0, kBridgeQpDestroyed);
  return 0;
}

struct ib_qp* ib_create_qp_kernel(struct ib_pd* pd, struct ib_qp_init_attr* attributes,
                                  const char* caller) {
  struct ib_qp* qp = &connecting->qp;

  require_may_sleep();
  if (machine->should_fail("ib_create_qp")) return ERR_PTR(-ENOMEM);
  REQUIRE(attributes->qp_type == IB_QPT_RC && attributes->srq == priv->cm.srq,
          "a connection's queue pair is not RC, or not on the interface's SRQ");
  qp->device = priv->ca;
  qp->qp_context = attributes->qp_context;
  qp->event_handler = attributes->event_handler;
  connecting->cap = attributes->cap;
  connecting->qp_is_live = true;
  host->qp_event(qp->qp_num, kBridgeQpCreated);
  return qp;
}

int ib_modify_qp(struct ib_qp* qp, struct ib_qp_attr* attributes, int mask) {
  struct connection* connection = live_qp(qp);
  const enum ib_qp_state state = attributes->qp_state;

  require_may_sleep();
  if (state == IB_QPS_ERR) {
    host->qp_event(qp->qp_num, kBridgeQpInError);
  } else {
    REQUIRE(state == connection->state + 1, "a queue pair did not go through INIT, RTR and RTS");
    if (machine->should_fail(state == IB_QPS_INIT  ? "ib_modify_qp(INIT)"
                             : state == IB_QPS_RTR ? "ib_modify_qp(RTR)"
                                                   : "ib_modify_qp(RTS)")) {
      return -EINVAL;
    }
  }
  if (state == IB_QPS_RTR) {
    REQUIRE(attributes->rq_psn < 1 << 24, "a queue pair's rq_psn has more than 24 bits");
    connection->receive_psn = attributes->rq_psn;
  }
  connection->state = state;
  return 0;
}

int ib_destroy_qp_user(struct ib_qp* qp, struct ib_udata* data) {
  require_may_sleep();
  live_qp(qp)->qp_is_live = false;
  host->qp_event(qp->qp_num, kBridgeQpDestroyed);
  return 0;
}

// ---- The connection manager ----

static struct connection* new_connection(unsigned qp, ib_cm_handler handler, void* context) {
  struct connection* connection;

  REQUIRE(qp < kMostQps, "the case has too many connections");
  connection = connections[qp] = fixture_memory(sizeof(*connection));
  connection->id.cm_handler = handler;
  connection->id.context = context;
  connection->qp.qp_num = qp;
  connection->id_is_live = true;
  ++cm_ids;
  return connection;
}

struct ib_cm_id* ib_create_cm_id(struct ib_device* ca, ib_cm_handler handler, void* context) {
  return &new_connection(0, handler, context)->id;
}

void ib_destroy_cm_id(struct ib_cm_id* id) {
  struct connection* connection = container_of(id, struct connection, id);

  require_may_sleep();
  REQUIRE(connection->id_is_live, "a CM ID was destroyed twice");
  connection->id_is_live = false;
  --cm_ids;
}

int ib_cm_init_qp_attr(struct ib_cm_id* id, struct ib_qp_attr* attributes, int* mask) {
  *mask = IB_QP_STATE;
  attributes->rq_psn = ~0;
  return machine->should_fail(attributes->qp_state == IB_QPS_INIT  ? "ib_cm_init_qp_attr(INIT)"
                              : attributes->qp_state == IB_QPS_RTR ? "ib_cm_init_qp_attr(RTR)"
                                                                   : "ib_cm_init_qp_attr(RTS)")
             ? -EINVAL
             : 0;
}

int ib_send_cm_rep(struct ib_cm_id* id, struct ib_cm_rep_param* reply) {
  const struct connection* connection = container_of(id, struct connection, id);
  const struct ipoib_cm_data* data = reply->private_data;

  REQUIRE(connection->state >= IB_QPS_RTR, "a REP was sent for a queue pair that cannot receive");
  REQUIRE(reply->qp_num == connection->qp.qp_num && reply->srq == !!host->srq_sges &&
              reply->starting_psn == connection->receive_psn,
          "a REP's QP number, SRQ bit or starting PSN is not that of the queue pair");
  REQUIRE(reply->private_data_len >= sizeof(*data) && be32_to_cpu(data->qpn) == kDatagramQp &&
              be32_to_cpu(data->mtu) == 65524,
          "a REP's private data lacks the interface's QP number or buffer size");
  if (machine->should_fail("ib_send_cm_rep")) return -EINVAL;
  host->qp_event(connection->qp.qp_num, kBridgeQpAccepted);
  return 0;
}

int ib_send_cm_rej(struct ib_cm_id* id, enum ib_cm_rej_reason reason, void* ari, u8 ari_size,
                   const void* data, u8 size) {
  ++rejects;
  return 0;
}

int ib_send_cm_drep(struct ib_cm_id* id, const void* data, u8 size) {
  ++disconnect_replies;
  return 0;
}

RETURNS_ZERO(ib_cm_listen);

void dev_addr_mod(struct net_device* dev, unsigned int offset, const void* bytes, size_t size) {
  memcpy((u8*)dev->dev_addr + offset, bytes, size);
}

void ipoib_drain_cq(struct net_device* dev) { host->poll(); }

// ---- Events ----

static int start(const struct bridge_ipoib_host* given) {
  const unsigned long page_map_size = given->memory_size / PAGE_SIZE * sizeof(struct page);
  int error;

  host = given;
  map_for_dma = host->map;
  unmap_from_dma = host->unmap;
  ipoib_recvq_size = host->ring_size;
  ipoib_max_conn_qp = host->max_connections;
  // The page map is too large to clear for each case, and lies at the far end of the heap.
  page_offset_base = (unsigned long)host->memory;
  vmemmap_base = (unsigned long)machine->heap + machine->heap_size - page_map_size;

  device = fixture_memory(sizeof(*device) + NETDEV_ALIGN + sizeof(struct rdma_netdev));
  device->dev_addr = fixture_memory(INFINIBAND_ALEN);
  priv = fixture_memory(sizeof(*priv));
  ((struct rdma_netdev*)netdev_priv(device))->clnt_priv = priv;
  priv->dev = device;
  priv->wq = fixture_memory(1);
  priv->pd = fixture_memory(sizeof(*priv->pd));
  priv->pd->local_dma_lkey = kLocalKey;
  priv->qp = fixture_memory(sizeof(*priv->qp));
  priv->qp->qp_num = kDatagramQp;
  priv->ca = priv->pd->device = fixture_memory(sizeof(*priv->ca));
  priv->ca->dma_device = fixture_memory(sizeof(struct device));
  priv->ca->attrs.max_srq_sge = host->srq_sges;
  priv->ca->ops.create_srq = fixture_memory(1);  // It is only tested for NULL.
  priv->ca->ops.post_srq_recv = post_srq_recv;
  priv->ca->ops.post_recv = post_recv;
  priv->ca->ops.post_send = post_send;

  error = ipoib_cm_dev_init(device);
  return error ? error : ipoib_cm_dev_open(device);
}

static void stop(void) {
  ipoib_cm_dev_stop(device);
  ipoib_cm_dev_cleanup(device);
}

static void inspect(struct bridge_ipoib_state* state) {
  struct ipoib_cm_rx* rx;

  *state = (struct bridge_ipoib_state){
      .packets = device->stats.rx_packets,
      .bytes = device->stats.rx_bytes,
      .dropped = device->stats.rx_dropped,
      .jiffies_to_stale_task = work_delay(&priv->cm.stale_task.work),
      .rejects = rejects,
      .disconnect_replies = disconnect_replies,
      .allocations = live_allocations() + srqs,
      .cm_ids = cm_ids,
  };
  list_for_each_entry(rx, &priv->cm.passive_ids, list) {
    REQUIRE(state->lru_count < ARRAY_SIZE(state->lru), "the list passive_ids does not end");
    state->lru[state->lru_count++] = rx->qp->qp_num;
  }
}

static int connect(unsigned qp) {
  const struct ib_cm_id* listener = &connections[0]->id;
  const struct ib_cm_event event = {.event = IB_CM_REQ_RECEIVED};
  int error;

  connecting = new_connection(qp, listener->cm_handler, listener->context);
  error = connecting->id.cm_handler(&connecting->id, &event);
  if (error) ib_destroy_cm_id(&connecting->id);
  return error;
}

static void disconnect(unsigned qp, int by_reject) {
  struct ib_cm_id* id = &connections[qp]->id;
  const struct ib_cm_event event = {.event = by_reject ? IB_CM_REJ_RECEIVED : IB_CM_DREQ_RECEIVED};

  if (id->cm_handler(id, &event)) ib_destroy_cm_id(id);
}

static void handle(struct ib_wc completion) {
  begin_atomic();
  ipoib_cm_handle_rx_wc(device, &completion);
  end_atomic();
}

static void complete_receive(unsigned qp, unsigned id, unsigned size, unsigned status) {
  handle((struct ib_wc){.wr_id = id | IPOIB_OP_CM | IPOIB_OP_RECV,
                        .status = status,
                        .opcode = IB_WC_RECV,
                        .byte_len = size,
                        .qp = &connections[qp]->qp});
}

static void complete_drain(unsigned qp) {
  handle(
      (struct ib_wc){.wr_id = drain_id, .status = IB_WC_WR_FLUSH_ERR, .qp = &connections[qp]->qp});
}

static void qp_event(unsigned index, int last_wqe_reached) {
  struct ib_qp* qp = &connections[index]->qp;
  struct ib_event event = {
      .device = priv->ca,
      .element.qp = qp,
      .event = last_wqe_reached ? IB_EVENT_QP_LAST_WQE_REACHED : IB_EVENT_COMM_EST};

  begin_atomic();
  qp->event_handler(&event, qp->qp_context);
  end_atomic();
}

static void run_stale_task(void) {
  struct work_struct* work = &priv->cm.stale_task.work;

  dequeue_work(work);
  work->func(work);
}

static void run_reap_task(void) {
  struct work_struct* work = &priv->cm.rx_reap_task;

  if (dequeue_work(work)) work->func(work);
}

const struct bridge_ipoib ipoib_bridge = {
    .start = start,
    .stop = stop,
    .inspect = inspect,
    .connect = connect,
    .disconnect = disconnect,
    .complete = complete_receive,
    .complete_drain = complete_drain,
    .qp_event = qp_event,
    .run_stale_task = run_stale_task,
    .run_reap_task = run_reap_task,
};
