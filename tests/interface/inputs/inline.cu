__device__ void step(unsigned &a, float &x) {
  asm("prmt.b32 %0, %0, 0, 0x0123;" : "+r"(a));
  asm("ex2.approx.f32 %0, %0;" : "+f"(x));
  asm volatile("wgmma.fence.sync.aligned;");
}
