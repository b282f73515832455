"""The CPU that Numba compiles for. NUMBA_CPU_NAME and NUMBA_CPU_FEATURES select another."""

from llvmlite import binding
from numba import config

from evosoma.simd.internals import cpu_features

CPU: str = config.CPU_NAME or binding.get_host_cpu_name()
_FEATURES = cpu_features()

NATIVE: int = 16 if "+avx512f" in _FEATURES else 8 if "+avx" in _FEATURES else 4
"""Floats in one vector register: AVX-512, AVX2, and NEON or SSE."""

PAIRS: bool = "+sse2" in _FEATURES
"""Whether pairs of 16-bit integers multiply faster than floats: on x86."""
