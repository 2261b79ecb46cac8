// What services.c offers the two bridges.
#pragma once

#include "bridge.h"

struct work_struct;

extern const struct bridge_machine* machine;
extern const struct bridge_hfi1 hfi1_bridge;
extern const struct bridge_ipoib ipoib_bridge;

#define REQUIRE(condition, what)           \
  do {                                     \
    if (!(condition)) machine->fail(what); \
  } while (0)

// Defines a function that has nothing to do here, whatever its arguments are in this release.
#define RETURNS_ZERO(name) \
  asm(".pushsection .text\n.globl " #name "\n" #name ": xor %eax, %eax\nret\n.popsection")

// Zeroed memory for the bridge's own objects. It never fails, and is not counted.
void* fixture_memory(unsigned long size);
// How many of the driver's allocations have not been freed.
int live_allocations(void);

// The bridge that is in use sets these. A DMA address is the CPU's own.
extern int (*map_for_dma)(struct bridge_piece piece);  // 0 fails.
extern void (*unmap_from_dma)(struct bridge_piece piece);

// Fails under a spinlock, and within begin_atomic() and end_atomic().
void require_may_sleep(void);
void begin_atomic(void);
void end_atomic(void);

// The jiffies until the work is due, or ULONG_MAX if it is not queued.
unsigned long work_delay(const struct work_struct* work);
// Takes the work off its queue. False if it was not queued.
int dequeue_work(const struct work_struct* work);
