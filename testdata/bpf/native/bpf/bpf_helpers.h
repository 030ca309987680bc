/* Stands in for libbpf's header, so that dbgidx/program.h runs in user space: see replay.c. */
#pragma once

#define SEC(name)
#define __uint(name, value) int(*name)[value]

void *bpf_map_lookup_elem(const void *map, const void *key);
long bpf_map_update_elem(const void *map, const void *key, const void *value, __u64 flags);
long bpf_map_delete_elem(const void *map, const void *key);
long bpf_probe_read_kernel(void *to, __u32 size, const void *from);
long bpf_probe_read_kernel_str(void *to, __u32 size, const void *from);
__u64 bpf_get_attach_cookie(void *ctx);

#define bpf_probe_read_user bpf_probe_read_kernel
#define bpf_probe_read_user_str bpf_probe_read_kernel_str
#define bpf_get_current_comm(to, size) bpf_probe_read_kernel_str(to, size, "main")
#define bpf_get_current_pid_tgid() 1
#define bpf_get_current_task() 0
#define bpf_get_smp_processor_id() 0
#define bpf_ktime_get_ns() 0
