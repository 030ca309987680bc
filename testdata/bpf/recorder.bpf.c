/* Sends every field of each hit to recorder.c. */
#include "probes.h"

#include "record.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 64 << 20);
} records SEC(".maps");

DBGIDX_MAP(fields_of_sites, BPF_MAP_TYPE_ARRAY, __u32, struct field_ids, 8192);
/* How many more hits of each site are wanted. */
DBGIDX_MAP(budgets, BPF_MAP_TYPE_ARRAY, __u32, __u32, 8192);

SEC("kprobe")
int on_hit(void *ctx)
{
	const struct dbgidx_hit *hit = dbgidx_hit(ctx);

	if (!hit)
		return 0;

	__u32 site = hit->site, *budget = bpf_map_lookup_elem(&budgets, &site);
	const struct field_ids *fields = bpf_map_lookup_elem(&fields_of_sites, &site);
	struct record *record = fields && budget && *budget
	                                ? bpf_ringbuf_reserve(&records, sizeof(*record), 0)
	                                : NULL;
	if (!record)
		return 0;
	--*budget;
	record->pid = (__u32)bpf_get_current_pid_tgid();
	bpf_get_current_comm(record->comm, sizeof(record->comm));
	fill_record(record, hit, fields);
	bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
	return 0;
}
