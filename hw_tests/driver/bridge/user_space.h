// Included ahead of every kernel file. It turns off the options that need a real
// kernel, so that any configuration leaves the same few functions to stand in for.
#pragma once

// Code that patches itself, or calls a hypervisor.
#undef CONFIG_JUMP_LABEL
#undef CONFIG_HAVE_STATIC_CALL
#undef CONFIG_HAVE_STATIC_CALL_INLINE
#undef CONFIG_PARAVIRT_SPINLOCKS
#undef CONFIG_DYNAMIC_DEBUG
#undef CONFIG_DYNAMIC_DEBUG_CORE
#undef CONFIG_LIVEPATCH
#undef CONFIG_TRACEPOINTS

// There is one thread.
#undef CONFIG_PREEMPT
#undef CONFIG_PREEMPT_COUNT
#undef CONFIG_PREEMPT_DYNAMIC
#undef CONFIG_PREEMPT_RCU
#undef CONFIG_PREEMPT_RT
#undef CONFIG_PREEMPT_VOLUNTARY_BUILD
#undef CONFIG_PREEMPTION
#undef CONFIG_TASKS_RCU
#undef CONFIG_DEBUG_PREEMPT
#undef CONFIG_TRACE_PREEMPT_TOGGLE

// The stand-ins do their own checking of locks and memory.
#undef CONFIG_DEBUG_ATOMIC_SLEEP
#undef CONFIG_DEBUG_LIST
#undef CONFIG_DEBUG_LOCK_ALLOC
#undef CONFIG_DEBUG_NET
#undef CONFIG_DEBUG_OBJECTS_TIMERS
#undef CONFIG_DEBUG_OBJECTS_WORK
#undef CONFIG_DEBUG_SPINLOCK
#undef CONFIG_DEBUG_VIRTUAL
#undef CONFIG_DEBUG_VM
#undef CONFIG_DEBUG_VM_PGFLAGS
#undef CONFIG_DMA_API_DEBUG
#undef CONFIG_FORTIFY_SOURCE
#undef CONFIG_HARDENED_USERCOPY
#undef CONFIG_LIST_HARDENED
#undef CONFIG_LOCK_STAT
#undef CONFIG_LOCKDEP
#undef CONFIG_PROVE_LOCKING
#undef CONFIG_PROVE_RAW_LOCK_NESTING
#undef CONFIG_PROVE_RCU
#undef CONFIG_PROVE_RCU_LIST
#undef CONFIG_TRACE_IRQFLAGS
#undef CONFIG_HUGETLB_PAGE_OPTIMIZE_VMEMMAP
#undef CONFIG_INLINE_SPIN_UNLOCK_BH
#undef CONFIG_INLINE_SPIN_UNLOCK_IRQ
#undef CONFIG_INLINE_SPIN_UNLOCK_IRQRESTORE
#define CONFIG_UNINLINE_SPIN_UNLOCK 1

// The bases of the page map are variables, which the IPoIB bridge sets.
#define CONFIG_DYNAMIC_MEMORY_LAYOUT 1
#define CONFIG_INFINIBAND_IPOIB_CM 1

// What lies behind the allocators' names changes from release to release.
#include <linux/gfp.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

void* bridge_allocate(const char* function, size_t size, gfp_t flags);
void* bridge_allocate_txreq(void);
struct page* bridge_allocate_page(gfp_t flags);

#undef alloc_page
#undef kcalloc
#undef kcalloc_node
#undef kmalloc
#undef kmalloc_array
#undef kmalloc_node
#undef kmem_cache_alloc
#undef kvcalloc
#undef kvzalloc
#undef kzalloc
#undef kzalloc_node
#undef vcalloc
#undef vzalloc
#define alloc_page(flags) bridge_allocate_page(flags)
#define kcalloc(count, size, flags) kzalloc(array_size(count, size), flags)
#define kcalloc_node(count, size, flags, node) kcalloc(count, size, flags)
#define kmalloc(size, flags) bridge_allocate("kmalloc", size, flags)
#define kmalloc_array(count, size, flags) kmalloc(array_size(count, size), flags)
#define kmalloc_node(size, flags, node) kmalloc(size, flags)
#define kmem_cache_alloc(cache, flags) bridge_allocate_txreq()
#define kvcalloc(count, size, flags) kcalloc(count, size, flags)
#define kvzalloc(size, flags) kzalloc(size, flags)
#define kzalloc(size, flags) bridge_allocate("kzalloc", size, (flags) | __GFP_ZERO)
#define kzalloc_node(size, flags, node) kzalloc(size, flags)
#define vcalloc(count, size) vzalloc(array_size(count, size))
#define vzalloc(size) bridge_allocate("vzalloc", size, GFP_KERNEL | __GFP_ZERO)
