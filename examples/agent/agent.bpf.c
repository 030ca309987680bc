/* One program for every site of every kernel. */
#include "probes.h"

#include "event.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1 << 20);
} events SEC(".maps");

SEC("kprobe")
int on_hit(void *ctx)
{
	const struct dbgidx_hit *hit = dbgidx_hit(ctx);
	struct event *event = hit ? bpf_ringbuf_reserve(&events, sizeof(*event), 0) : NULL;

	if (!event)
		return 0;
	event->site = hit->site;
	event->pid = bpf_get_current_pid_tgid() >> 32;
	event->number_error = dbgidx_read(hit, number, &event->number);
	dbgidx_read_string(hit, name, event->name, sizeof(event->name));
	bpf_ringbuf_submit(event, 0);
	return 0;
}
