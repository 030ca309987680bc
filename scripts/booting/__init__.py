"""Boot real kernels under QEMU."""
