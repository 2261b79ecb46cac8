// Marks a function whose loops gain from vectors wider than every processor has.
#pragma once

// The loader picks the version that the processor can run. Sanitizers start too late for that.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__) && \
    !defined(__SANITIZE_THREAD__)
#define IB_WIDE_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define IB_WIDE_VECTORS
#endif
