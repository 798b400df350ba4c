// What CUDA sources with inline PTX need on AMD GPUs. Made by `ptxq rewrite`, in format 1.
// ptxq_add_u32 is PTX's add.u32, and so on. None of this has been run on an AMD GPU.
// Each half of a wave64 acts as one of CUDA's 32-lane warps, though warpSize is 64 there.
// A later run adds what is missing, and keeps all else. To have a function made anew, delete it
// with its #ifndef.
#pragma once
#ifdef __HIP__
#include <hip/hip_runtime.h>

#ifndef PTXQ_HAS_not_b32
#define PTXQ_HAS_not_b32
__device__ inline unsigned ptxq_not_b32(unsigned a) {
  return ~a;
}
#endif

#ifndef PTXQ_HAS_PRIVATE
#define PTXQ_HAS_PRIVATE
// The compiler drops a static variable that nothing reads. Code that is linked must share it.
#ifdef __CLANG_RDC__
#define PTXQ_PRIVATE
#else
#define PTXQ_PRIVATE static
#endif
#endif

#ifndef PTXQ_HAS_thread_in_block
#define PTXQ_HAS_thread_in_block
__device__ inline unsigned ptxq_thread_in_block() {
  unsigned row = __builtin_amdgcn_workitem_id_z() * __builtin_amdgcn_workgroup_size_y() +
                 __builtin_amdgcn_workitem_id_y();
  return row * __builtin_amdgcn_workgroup_size_x() + __builtin_amdgcn_workitem_id_x();
}
#endif

#ifndef PTXQ_HAS_thread_carry
#define PTXQ_HAS_thread_carry
// PTX's carry flag, for chains that pass between functions or macros. Where these are
// inlined it stays in a register. Otherwise it takes 1 KiB of shared memory.
PTXQ_PRIVATE __device__ inline bool &ptxq_thread_carry() {
  __shared__ bool flags[1024];
  return flags[ptxq_thread_in_block()];
}
#endif

#ifndef PTXQ_HAS_addc_cc_u32
#define PTXQ_HAS_addc_cc_u32
__device__ inline unsigned ptxq_addc_cc_u32(
    unsigned a, unsigned b, bool &carry) {
  unsigned out, d = __builtin_addc(a, b, carry, &out);
  carry = out;
  return d;
}
#endif

#ifndef PTXQ_HAS_addc_u32
#define PTXQ_HAS_addc_u32
__device__ inline unsigned ptxq_addc_u32(unsigned a, unsigned b, bool carry) {
  return ptxq_addc_cc_u32(a, b, carry);
}
#endif

#ifndef PTXQ_HAS_add_u32
#define PTXQ_HAS_add_u32
__device__ inline unsigned ptxq_add_u32(unsigned a, unsigned b) {
  return (unsigned)a + (unsigned)b;
}
#endif

#ifndef PTXQ_HAS_shl_b32
#define PTXQ_HAS_shl_b32
__device__ inline unsigned ptxq_shl_b32(unsigned a, unsigned count) {
  return count < 32 ? (unsigned)a << count : 0;
}
#endif

#ifndef PTXQ_HAS_add_cc_u32
#define PTXQ_HAS_add_cc_u32
__device__ inline unsigned ptxq_add_cc_u32(
    unsigned a, unsigned b, bool &carry_out) {
  unsigned d;
  carry_out = __builtin_add_overflow(a, b, &d);
  return d;
}
#endif

#ifndef PTXQ_HAS_REFUSE
#define PTXQ_HAS_REFUSE
// Stops the build, but only where this code is really used.
#define PTXQ_REFUSE(why)                                               \
  do {                                                                 \
    struct ptxq {                                                      \
      __device__ __attribute__((error(why), noinline)) static void     \
      untranslated() { __builtin_trap(); }                             \
    };                                                                 \
    ptxq::untranslated();                                              \
  } while (0)
#endif

#endif  // __HIP__
