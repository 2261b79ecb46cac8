// What tid_bridge.c offers hfi1_bridge.c.
#pragma once

#include "bridge.h"

struct hfi1_ctxtdata;
struct hfi1_packet;
struct rvt_qp;

// Turns TID RDMA and OPFN on for the context's device.
void start_tid_rdma(const struct bridge_hfi1_host* host, struct hfi1_ctxtdata* context);
// The queue pair will ask for TID RDMA once its peer shows that it knows OPFN.
void offer_tid_rdma(struct rvt_qp* qp);

int take_tid_flow(struct rvt_qp* qp);
int tid_dma_mappings(void);

// The driver's receive function for an RC or TID RDMA opcode.
typedef void (*packet_handler)(struct hfi1_packet* packet);
packet_handler handler_of(unsigned opcode);
