"""Compare the released dbgidx with the working tree's, for scripts/compare-release."""
