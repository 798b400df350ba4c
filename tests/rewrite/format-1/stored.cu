#ifdef __HIP__  // ptxq
#include "ptxq_amd.h"
#endif
#define SHIFT_BY(d, count) asm("shl.b32 %0, %0, " #count ";" : "+r"(d))
#ifdef __HIP__  // ptxq
#define INVERT(d) do { \
  auto &op0_out_ptxq = d; \
  op0_out_ptxq = ptxq_not_b32(op0_out_ptxq); \
} while (0)
#else
#define INVERT(d) asm("not.b32 %0, %0;" : "+r"(d))
#endif

__device__ unsigned carried(unsigned x) {
#ifdef __HIP__  // ptxq
  x = ptxq_addc_u32(x, 0, ptxq_thread_carry());
#else
  asm volatile("addc.u32 %0, %0, 0;" : "+r"(x));
#endif
  return x;
}

extern "C" __global__ void stored(unsigned *p) {
  unsigned a = p[0], b = p[1];
#ifdef __HIP__  // ptxq
  a = ptxq_add_u32(a, b);
  if (b) INVERT(a); else a = ptxq_shl_b32(a, 3);
#else
  asm("add.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
  if (b) INVERT(a); else SHIFT_BY(a, 3);
#endif
#ifdef __HIP__  // ptxq
  a = ptxq_add_cc_u32(a, b, ptxq_thread_carry());
#else
  asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
#endif
  b = carried(b);
#ifdef __HIP__  // ptxq
  unsigned ptxq_reg_kept = 0;
  ptxq_reg_kept = a;
  b = ptxq_add_u32(ptxq_reg_kept, b);
#else
  asm volatile("{ .reg .u32 kept; mov.u32 kept, %0;" ::"r"(a));
  asm volatile("add.u32 %0, kept, %0; }" : "+r"(b));
#endif
#ifdef ON_HOPPER
#ifdef __HIP__  // ptxq
  PTXQ_REFUSE(
      "ptxq cannot translate this PTX: wgmma.fence.sync.aligned: AMD has no matrix instruction that works on shared or tensor memory: use the mma.sync version of the kernel");
#else
  asm volatile("wgmma.fence.sync.aligned;");
#endif
#endif
  p[0] = a + b;
}
