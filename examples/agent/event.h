/* What agent.bpf.c sends to agent.c. */
struct event {
	__u32 site;
	__u32 pid;
	__u64 number;
	long number_error;
	char name[64];
};
