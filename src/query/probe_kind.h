/* When a probe fires. */
#pragma once

enum probe_kind {
	PROBE_KPROBE,    /* before the instruction at its place runs */
	PROBE_KRETPROBE, /* when the function that starts at its place returns */
};
