// All that passes between ibverify and the kernel code under test. It is C, and
// includes nothing, because both sides compile it.
#pragma once

// ---- The machine that the kernel code runs on ----

struct bridge_machine {
  // Ends the case as a failure, and does not return.
  void (*fail)(const char* what);
  // Whether this call of a kernel function is to fail.
  int (*should_fail)(const char* function);
  int (*workqueue_congested)(void);
  void (*yield_cpu)(void);
  unsigned char* heap;  // For kmalloc() and the like.
  unsigned long heap_size;
  unsigned random_seed;  // For get_random_u32().
};

// ---- hfi1 ----

enum { kBridgeQps = 4, kBridgeSges = 3, kBridgeAhgEntries = 32, kBridgeAnswers = 3 };

struct bridge_path {
  unsigned is_16b, lid, lmc, path_bits, dlid, sl, sc, pkey, pkey_index, destination_qp;
  unsigned has_grh, flow_label, traffic_class, hop_limit, sgid_index;
  unsigned long long gid_prefix, guids[5];
  unsigned char dgid[16];
};

struct bridge_qp {
  struct bridge_path path;
  unsigned is_rc, mtu, first_psn, peer_psn, depth, max_reads, unlimited_credit;
  unsigned long timeout_jiffies;
};

struct bridge_piece {
  const void* address;
  unsigned size;
};

enum bridge_opcode {
  kBridgeSend,
  kBridgeSendImmediate,
  kBridgeWrite,
  kBridgeWriteImmediate,
  kBridgeSendInvalidate,
  kBridgeRead,
  kBridgeCompareSwap,
  kBridgeFetchAdd,
  kBridgeLocalInvalidate,
  kBridgeRegister,
};

struct bridge_request {
  enum bridge_opcode opcode;
  unsigned solicited, fenced, may_send_at_once;
  unsigned long long id, remote_address, swap_or_add, compare;
  unsigned rkey, immediate, invalidate_rkey;
  unsigned piece_count;
  struct bridge_piece pieces[kBridgeSges];
};

// The arguments of hfi1_make_ruc_header(), and the extension headers that its caller has written.
struct bridge_header {
  unsigned bth0, bth2, middle, payload_size;
  struct bridge_piece extensions;
};

// A packet as the driver hands it to the adapter.
struct bridge_packet {
  unsigned qp, is_16b;
  unsigned offered_before;  // It is the one that was refused; the rest is then not set.
  struct bridge_piece header, payload;
  // Automatic header generation: store this header, or send the stored one with these edits.
  unsigned ahg_store, ahg_use, ahg_entry, ahg_edit_count, ahg_edits[2];
  unsigned is_urgent;  // SDMA_TXREQ_F_VIP: it goes first when queue pairs wait for the adapter.
  // An ACK that bypasses the send engine, and what its PBC says.
  unsigned is_inline, pbc_dwords, pbc_bypass, pbc_sc4;
};

enum bridge_status { kBridgeSuccess, kBridgeFlushed, kBridgeProtectionError, kBridgeOtherError };
enum bridge_state { kBridgeReadyToSend, kBridgeDraining, kBridgeError };

// What a queue pair puts on work queues: its two send engines, and the resumption of one
// that waited for a TID flow.
enum bridge_work { kBridgeSendWork, kBridgeTidSendWork, kBridgeTidResumeWork, kBridgeWorks };

struct bridge_hfi1_host {
  int (*send)(const struct bridge_packet* packet);  // 0 refuses it.
  void (*loop_back)(unsigned qp, const struct bridge_piece* payload);
  void (*complete)(unsigned qp, unsigned long long id, enum bridge_status status);
  int (*invalidate)(unsigned rkey);  // 0 or an error.
  // Points an entry of the adapter's receive array at memory. A size of 0 frees it.
  void (*program_tid)(unsigned entry, struct bridge_piece memory);
  unsigned use_ahg, ahg_entries, txreqs;
  unsigned tid_segment_size /* 0 turns TID RDMA and OPFN off */, tid_entries;
};

struct bridge_qp_state {
  unsigned in_error, scheduled, s_flags, starved_cnt, timer_armed, waits_for_reads,
      local_ops_pending;
  int place_among_waiters;  // -1 if it does not wait for the adapter.
  // What it still holds.
  int mr_references, qp_references, txreqs, ahg_entries, dma_mappings;
};

struct bridge_hfi1 {
  void (*start)(const struct bridge_hfi1_host* host);
  void (*create_qp)(unsigned qp, const struct bridge_qp* settings);
  void (*inspect)(unsigned qp, struct bridge_qp_state* state);
  void (*set_state)(unsigned qp, enum bridge_state state);
  void (*set_migrated)(unsigned qp, int migrated);
  void (*migrate_to)(unsigned qp, const struct bridge_path* path);
  void (*request_becn)(unsigned qp);

  void (*make_header)(unsigned qp, const struct bridge_header* header);
  void (*send_ack)(unsigned qp, unsigned psn, unsigned msn, unsigned nak, int becn);

  int (*post)(unsigned qp, const struct bridge_request* request);  // 0 or an error.
  void (*run)(unsigned qp, int in_thread);
  int (*run_if_queued)(unsigned qp, enum bridge_work work);  // 0 if it was not.
  void (*wake_waiters)(void);
  int (*finish_dma)(void);  // Of the oldest packet. 0 if there is none.
  // A packet from the peer, from its BTH to the end of its extension headers.
  void (*receive)(unsigned qp, struct bridge_piece headers, struct bridge_piece payload, int fecn);
  void (*expire_retry_timer)(unsigned qp);
  void (*expire_rnr_timer)(unsigned qp);
  // The adapter has one TID flow free. This takes it, and returns 0 if it is in use or waited for.
  int (*take_tid_flow)(unsigned qp);
  void (*release_tid_flow)(unsigned qp);
};

// ---- IPoIB ----

enum { kBridgeFragments = 17 };

// An sk_buff as netif_receive_skb() gets it. Its head and pages now belong to the host.
struct bridge_skb {
  unsigned char *head, *mac_header, *data, *tail, *end;
  unsigned head_size, len, data_len, truesize_added, nr_frags;
  unsigned protocol, is_for_host, names_device;
  struct bridge_piece frags[kBridgeFragments];
};

enum bridge_qp_event {
  kBridgeQpCreated,
  kBridgeQpAccepted,  // ib_send_cm_rep()
  kBridgeQpInError,
  kBridgeQpDrainPosted,
  kBridgeQpDestroyed,
};

// Queue pairs are numbered from 1; 0 is the shared receive queue. A DMA address is the CPU's own.
struct bridge_ipoib_host {
  void* (*allocate)(unsigned size);  // Aligned to a page, within `memory`.
  void (*free)(void* block, unsigned size);
  int (*map)(struct bridge_piece piece);  // 0 fails.
  void (*unmap)(struct bridge_piece piece);
  void (*sync)(struct bridge_piece piece, int for_cpu);
  int (*post)(unsigned qp, unsigned id, const struct bridge_piece* pieces, unsigned count);
  void (*deliver)(const struct bridge_skb* skb);
  void (*qp_event)(unsigned qp, enum bridge_qp_event event);
  void (*poll)(void);  // Gives every completion and event that is due.
  unsigned char* memory;
  unsigned long memory_size;
  unsigned ring_size, srq_sges /* 0 for no SRQ */, max_connections;
};

struct bridge_ipoib_state {
  unsigned long packets, bytes, dropped, jiffies_to_stale_task /* ~0 if it is not queued */;
  unsigned lru_count, lru[16];  // The most recent first.
  unsigned rejects, disconnect_replies;
  int allocations, cm_ids;
};

struct bridge_ipoib {
  int (*start)(const struct bridge_ipoib_host* host);  // 0 or an error.
  void (*stop)(void);
  void (*inspect)(struct bridge_ipoib_state* state);
  int (*connect)(unsigned qp);
  void (*disconnect)(unsigned qp, int by_reject);
  void (*complete)(unsigned qp, unsigned id, unsigned size, unsigned ib_wc_status);
  void (*complete_drain)(unsigned qp);
  void (*qp_event)(unsigned qp, int last_wqe_reached);
  void (*run_stale_task)(void);
  void (*run_reap_task)(void);  // If it is queued.
};

// ---- The image's entry point is the address of this ----

struct bridge {
  void (*start)(const struct bridge_machine* machine);
  void (*check_unlocked)(void);
  volatile unsigned long* jiffies;
  unsigned hz;
  const struct bridge_hfi1* hfi1;
  const struct bridge_ipoib* ipoib;
};
