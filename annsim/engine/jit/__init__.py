"""Just-in-time compilation. Only this package imports numba or llvmlite."""
