// Stand-ins for the kernel's memory, locks, clock and work queues.
#include "services.h"

#include <linux/delay.h>
#include <linux/jiffies.h>
#include <linux/sched.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

const struct bridge_machine* machine;
unsigned long volatile jiffies;

// ---- Locks ----

static int locks_held;
static int atomic_depth;

void require_may_sleep(void) {
  REQUIRE(!locks_held, "a function that may sleep was called under a spinlock");
  REQUIRE(!atomic_depth, "a function that may sleep was called from an interrupt");
}
void begin_atomic(void) { ++atomic_depth; }
void end_atomic(void) { --atomic_depth; }

static void lock(raw_spinlock_t* spinlock) {
  REQUIRE(!atomic_read(&spinlock->raw_lock.val), "deadlock: a spinlock was taken twice");
  atomic_set(&spinlock->raw_lock.val, 1);
  ++locks_held;
}

static void unlock(raw_spinlock_t* spinlock) {
  REQUIRE(atomic_read(&spinlock->raw_lock.val), "a spinlock was released that was not held");
  atomic_set(&spinlock->raw_lock.val, 0);
  --locks_held;
}

void _raw_spin_lock(raw_spinlock_t* spinlock) { lock(spinlock); }
void _raw_spin_lock_bh(raw_spinlock_t* spinlock) { lock(spinlock); }
void _raw_spin_lock_irq(raw_spinlock_t* spinlock) { lock(spinlock); }
unsigned long _raw_spin_lock_irqsave(raw_spinlock_t* spinlock) {
  lock(spinlock);
  return 0;
}
void _raw_spin_unlock(raw_spinlock_t* spinlock) { unlock(spinlock); }
void _raw_spin_unlock_bh(raw_spinlock_t* spinlock) { unlock(spinlock); }
void _raw_spin_unlock_irq(raw_spinlock_t* spinlock) { unlock(spinlock); }
void _raw_spin_unlock_irqrestore(raw_spinlock_t* spinlock, unsigned long flags) {
  unlock(spinlock);
}

static void check_unlocked(void) {
  REQUIRE(!locks_held, "the driver returned with a spinlock held");
}

// ---- Memory ----

// No block is used twice in a case, and each has a guard after it, so misuse is seen.
struct block {
  unsigned long size;
  bool live;
} __aligned(64);

enum { kGuardSize = 64, kGuardByte = 0xCC, kUnsetByte = 0x5A, kFreedByte = 0x6B };

static unsigned long heap_used;
static int allocations;

static void* take(unsigned long size, int fill) {
  const unsigned long whole = sizeof(struct block) + ALIGN(size + kGuardSize, 64);
  struct block* block = (void*)(machine->heap + heap_used);

  REQUIRE(size < machine->heap_size && whole <= machine->heap_size - heap_used,
          "the driver allocated far more memory than it needs");
  heap_used += whole;
  *block = (struct block){.size = size, .live = true};
  memset(block + 1, fill, size);
  memset((char*)(block + 1) + size, kGuardByte, kGuardSize);
  return block + 1;
}

void* fixture_memory(unsigned long size) { return take(size, 0); }
int live_allocations(void) { return allocations; }

void* bridge_allocate(const char* function, size_t size, gfp_t flags) {
  if (gfpflags_allow_blocking(flags)) require_may_sleep();
  if (machine->should_fail(function)) return NULL;
  ++allocations;
  return take(size, flags & __GFP_ZERO ? 0 : kUnsetByte);
}

void kfree(const void* memory) {
  struct block* block = (struct block*)memory - 1;
  int i;

  if (!memory) return;
  REQUIRE(block->live, "memory was freed twice");
  for (i = 0; i < kGuardSize; ++i) {
    REQUIRE(((u8*)memory)[block->size + i] == kGuardByte,
            "memory was written past the end of its allocation");
  }
  block->live = false;
  memset(block + 1, kFreedByte, block->size);
  --allocations;
}
void vfree(const void* memory) { kfree(memory); }
void kvfree(const void* memory) { kfree(memory); }

void* memset(void* to, int byte, size_t size) {
  void* next = to;

  asm volatile("rep stosb" : "+D"(next), "+c"(size) : "a"(byte) : "memory");
  return to;
}

void* memcpy(void* to, const void* from, size_t size) {
  void* next = to;

  asm volatile("rep movsb" : "+D"(next), "+S"(from), "+c"(size) : : "memory");
  return to;
}

void* memmove(void* to, const void* from, size_t size) {
  if (to <= from) return memcpy(to, from, size);
  while (size--) ((volatile u8*)to)[size] = ((const u8*)from)[size];
  return to;
}

int memcmp(const void* left, const void* right, size_t size) {
  const u8 *a = left, *b = right;

  for (; size && *a == *b; --size) ++a, ++b;
  return size ? *a - *b : 0;
}

int (*map_for_dma)(struct bridge_piece piece);
void (*unmap_from_dma)(struct bridge_piece piece);

// ---- Work queues and time ----

static struct queued_work {
  const struct work_struct* work;
  unsigned long due;
} queued[8];

static struct queued_work* find_work(const struct work_struct* work) {
  int i;

  for (i = 0; i < ARRAY_SIZE(queued); ++i) {
    if (queued[i].work == work) return &queued[i];
  }
  return NULL;
}

static bool enqueue(struct workqueue_struct* queue, struct work_struct* work, unsigned long delay) {
  REQUIRE(queue && work->func, "work was queued without a queue or a function");
  if (find_work(work)) return false;
  *find_work(NULL) = (struct queued_work){work, jiffies + delay};
  return true;
}

unsigned long work_delay(const struct work_struct* work) {
  const struct queued_work* entry = find_work(work);

  return entry ? max(0L, (long)(entry->due - jiffies)) : ULONG_MAX;
}

int dequeue_work(const struct work_struct* work) {
  struct queued_work* entry = find_work(work);

  if (entry) entry->work = NULL;
  return entry != NULL;
}

bool queue_work_on(int cpu, struct workqueue_struct* queue, struct work_struct* work) {
  return enqueue(queue, work, 0);
}
bool queue_delayed_work_on(int cpu, struct workqueue_struct* queue, struct delayed_work* work,
                           unsigned long delay) {
  return enqueue(queue, &work->work, delay);
}
bool cancel_work_sync(struct work_struct* work) { return dequeue_work(work); }
bool cancel_delayed_work(struct delayed_work* work) { return dequeue_work(&work->work); }
bool cancel_delayed_work_sync(struct delayed_work* work) { return dequeue_work(&work->work); }

int __cond_resched(void) {
  require_may_sleep();
  machine->yield_cpu();
  return 0;
}

void usleep_range_state(unsigned long least, unsigned long most, unsigned int state) {
  require_may_sleep();
  jiffies += DIV_ROUND_UP(least * HZ, USEC_PER_SEC);
}

void msleep(unsigned int milliseconds) {
  usleep_range_state(milliseconds * USEC_PER_MSEC, 0, TASK_UNINTERRUPTIBLE);
}

unsigned long __usecs_to_jiffies(const unsigned int microseconds) {
  return DIV_ROUND_UP((unsigned long)microseconds * HZ, USEC_PER_SEC);
}

static u32 random_state;

u32 get_random_u32(void) { return random_state = random_state * 1664525 + 1013904223; }

void __warn_printk(const char* format, ...) { machine->fail(format); }

// Timers fire when a case says so.
RETURNS_ZERO(add_timer);
RETURNS_ZERO(del_timer);
RETURNS_ZERO(hrtimer_start_range_ns);
RETURNS_ZERO(hrtimer_try_to_cancel);
RETURNS_ZERO(init_timer_key);
RETURNS_ZERO(mod_timer);
RETURNS_ZERO(timer_delete);
RETURNS_ZERO(timer_init_key);
// Nobody waits, and nobody reads the log.
RETURNS_ZERO(__init_waitqueue_head);
RETURNS_ZERO(__wake_up);
RETURNS_ZERO(___ratelimit);
RETURNS_ZERO(_dev_err);
RETURNS_ZERO(_dev_info);
RETURNS_ZERO(_dev_warn);
RETURNS_ZERO(_printk);
RETURNS_ZERO(net_ratelimit);
RETURNS_ZERO(netdev_err);
RETURNS_ZERO(netdev_info);
RETURNS_ZERO(netdev_warn);
RETURNS_ZERO(is_vmalloc_addr);
RETURNS_ZERO(rcu_all_qs);
RETURNS_ZERO(rcu_read_unlock_strict);

// Per-CPU variables are plain ones, as the base of %gs is 0 in a process. This is CPU 0.
asm(".comm __preempt_count, 4\n.comm cpu_number, 4\n.comm this_cpu_off, 8\n.comm pcpu_hot, 64");

static void start(const struct bridge_machine* given) {
  machine = given;
  random_state = machine->random_seed;
}

const struct bridge ibverify_bridge = {
    .start = start,
    .check_unlocked = check_unlocked,
    .jiffies = &jiffies,
    .hz = HZ,
    .hfi1 = &hfi1_bridge,
    .ipoib = &ipoib_bridge,
};
