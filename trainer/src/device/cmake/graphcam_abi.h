/* The graphcam model's library is built for several processors. This tells which of them the compiler
 * is building for, as a name that only CMakeLists.txt defines. */

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M' && !defined(__ARM_BIG_ENDIAN)
#  if defined(__ARM_PCS_VFP) && !(defined(__ARM_FP) && defined(__ARM_FEATURE_DSP))
#    define GRAPHCAM_ABI graphcam_abi_unknown
#  elif defined(__ARM_PCS_VFP) && defined(__ARM_FEATURE_MVE)
#    define GRAPHCAM_ABI graphcam_abi_cortex_m55
#  elif defined(__ARM_PCS_VFP) && __ARM_ARCH >= 8
#    define GRAPHCAM_ABI graphcam_abi_cortex_m33
#  elif defined(__ARM_PCS_VFP)
#    define GRAPHCAM_ABI graphcam_abi_cortex_m4
#  elif defined(__ARM_FP) && defined(__ARM_FEATURE_DSP)
#    define GRAPHCAM_ABI graphcam_abi_cortex_m4_softfp
#  elif __ARM_ARCH_ISA_THUMB == 2
#    define GRAPHCAM_ABI graphcam_abi_cortex_m3
#  else
#    define GRAPHCAM_ABI graphcam_abi_cortex_m0
#  endif
#elif defined(__riscv_float_abi_soft) && defined(__riscv_mul) && defined(__riscv_compressed) && \
    __riscv_xlen == 32 && !defined(__riscv_32e)
#  define GRAPHCAM_ABI graphcam_abi_riscv32
#elif defined(__linux__) && defined(__x86_64__)
#  define GRAPHCAM_ABI graphcam_abi_x86_64_linux
#elif defined(__linux__) && defined(__aarch64__)
#  define GRAPHCAM_ABI graphcam_abi_aarch64_linux
#else
#  define GRAPHCAM_ABI graphcam_abi_unknown
#endif
