//! The choice between SIMD and portable kernels.

#![allow(unsafe_code)]

#[cfg(x86_simd)]
cpufeatures::new!(avx2, "avx2", "bmi1", "popcnt");
#[cfg(x86_simd)]
cpufeatures::new!(avx512, "avx2", "bmi1", "popcnt", "avx512f", "avx512bw", "avx512dq", "avx512vl");

/// A set of kernels. A processor that can run one can run those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kernels {
    Portable,
    /// AVX2, NEON or WebAssembly's.
    #[cfg(simd)]
    Simd,
    #[cfg(x86_simd)]
    Avx512,
}

/// The processor as the kernels see it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Machine {
    /// Never more than the processor has: the kernels' `unsafe` blocks rely on it.
    kernels: Kernels,
    /// An integer kernel has clipped a value.
    pub saturated: bool,
}

impl Machine {
    pub const PORTABLE: Self = Self { kernels: Kernels::Portable, saturated: false };

    /// The fastest kernels that this processor has.
    pub fn detect() -> Self {
        #[cfg(x86_simd)]
        let kernels = match (avx512::get(), avx2::get()) {
            (true, _) => Kernels::Avx512,
            (_, true) => Kernels::Simd,
            _ => Kernels::Portable,
        };
        #[cfg(all(simd, not(x86_simd)))]
        let kernels = Kernels::Simd;
        #[cfg(not(simd))]
        let kernels = Kernels::Portable;
        Self { kernels, saturated: false }
    }

    /// The same processor with the next narrower kernels, if there are any.
    pub fn narrower(self) -> Option<Self> {
        match self.kernels {
            Kernels::Portable => None,
            #[cfg(simd)]
            Kernels::Simd => Some(Self::PORTABLE),
            #[cfg(x86_simd)]
            Kernels::Avx512 => Some(Self { kernels: Kernels::Simd, ..self }),
        }
    }

    #[cfg(simd)]
    pub fn has_simd(self) -> bool {
        self.kernels >= Kernels::Simd
    }

    #[cfg(x86_simd)]
    pub fn has_avx512(self) -> bool {
        self.kernels == Kernels::Avx512
    }

    pub fn name(self) -> &'static str {
        match self.kernels {
            Kernels::Portable if cfg!(any(cortex_m_fpu, cortex_m_dsp)) => "cortex-m",
            Kernels::Portable => "portable",
            #[cfg(simd)]
            Kernels::Simd if cfg!(target_arch = "x86_64") => "avx2",
            #[cfg(simd)]
            Kernels::Simd if cfg!(target_arch = "aarch64") => "neon",
            #[cfg(simd)]
            Kernels::Simd => "wasm-simd",
            #[cfg(x86_simd)]
            Kernels::Avx512 => "avx512",
        }
    }

    /// Lets the compiler use the widest vectors for what is inlined into `work`. That changes no
    /// bit, since Rust neither reorders nor fuses floating-point operations.
    #[inline(always)]
    pub fn vectorised<T>(self, work: impl FnOnce() -> T) -> T {
        #[cfg(x86_simd)]
        {
            #[target_feature(enable = "avx2,bmi1,popcnt")]
            fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
                work()
            }
            #[target_feature(enable = "avx2,bmi1,popcnt,avx512f,avx512bw,avx512dq,avx512vl")]
            fn with_avx512<T>(work: impl FnOnce() -> T) -> T {
                work()
            }
            match self.kernels {
                // SAFETY: `detect` found these features.
                Kernels::Avx512 => return unsafe { with_avx512(work) },
                // SAFETY: as above.
                Kernels::Simd => return unsafe { with_avx2(work) },
                Kernels::Portable => {}
            }
        }
        work()
    }
}
