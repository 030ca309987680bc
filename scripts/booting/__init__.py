"""Boot real kernels under QEMU, and compare what they say with what dbgidx predicts."""
