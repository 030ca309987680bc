/*
 * Runs the BPF side of --format c in the program that it is linked into, on x86-64. Breakpoints
 * stand in for kprobes, and each hit prints a line like the kernel's trace. $SYMBOLS is what `nm`
 * prints.
 */
#define _GNU_SOURCE
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "probes.h"

#include <dbgidx/program.h>

#include "../record.h"

enum {
	INT3 = 0xcc,
	TRAP_FLAG = 0x100
};

struct breakpoint {
	unsigned char *address, original;
	__u64 cookie;
	bool waits_for_return; /* it only plants the breakpoint on the return address */
};

static const struct dbgidx_probes probes = { .kernel = dbgidx_kernels };
static struct breakpoint breakpoints[1024];
static size_t breakpoint_count;
static unsigned char *stepped;
static __u64 cookie;
static struct dbgidx_hit scratch, saved[256];
static struct dbgidx_call saved_keys[256];

static __u64 address_of(const char *symbol)
{
	FILE *symbols = fopen(getenv("SYMBOLS") ?: "", "r");
	char line[256], *name;

	while (symbols && fgets(line, sizeof(line), symbols)) {
		__u64 address = strtoull(line, &name, 16);

		name[strcspn(name, "\n")] = '\0';
		if (!strcmp(name + strlen(" T "), symbol)) {
			fclose(symbols);
			return address;
		}
	}
	abort();
}

void *bpf_map_lookup_elem(const void *map, const void *key)
{
	static struct dbgidx_step step;
	const struct dbgidx_kernel *kernel = probes.kernel;
	const struct dbgidx_field_key *field = key;
	__u32 index = *(const __u32 *)key;

	if (map == &dbgidx_hits)
		return &scratch;
	if (map == &dbgidx_sites)
		return (void *)&kernel->sites[index].code;
	if (map == &dbgidx_calls)
		return memcmp(&saved_keys[index], key, sizeof(*saved_keys)) ? NULL : &saved[index];
	if (map == &dbgidx_steps && index < kernel->step_count) {
		step = kernel->steps[index];
		step.number += step.symbol ? address_of(kernel->symbols[step.symbol - 1]) : 0;
		return &step;
	}
	for (__u32 i = 0; map == &dbgidx_fields && i < kernel->sites[index].field_count; i++)
		if (kernel->fields[kernel->sites[index].first_field + i].id == field->field)
			return (void *)&kernel->fields[kernel->sites[index].first_field + i].value;
	return NULL;
}

long bpf_map_update_elem(const void *map, const void *key, const void *value, __u64 flags)
{
	const struct dbgidx_call *call = key;

	saved_keys[call->site] = *call;
	saved[call->site] = *(const struct dbgidx_hit *)value;
	return 0;
}

long bpf_map_delete_elem(const void *map, const void *key)
{
	saved_keys[((const struct dbgidx_call *)key)->site].stack_pointer = 0;
	return 0;
}

long bpf_probe_read_kernel(void *to, __u32 size, const void *from)
{
	if ((size_t)from < 4096) {
		memset(to, 0, size);
		return -EFAULT;
	}
	memcpy(to, from, size);
	return 0;
}

long bpf_probe_read_kernel_str(void *to, __u32 size, const void *from)
{
	return (size_t)from < 4096 ? bpf_probe_read_kernel(to, size, from)
	                           : snprintf(to, size, "%s", (const char *)from);
}

__u64 bpf_get_attach_cookie(void *ctx)
{
	return cookie;
}

static void plant(__u64 address, __u64 its_cookie, bool waits_for_return)
{
	struct breakpoint new = { (unsigned char *)address, *(unsigned char *)address, its_cookie,
		                  waits_for_return };

	for (size_t i = 0; i < breakpoint_count; i++) {
		if (breakpoints[i].address != new.address)
			continue;
		if (breakpoints[i].cookie == its_cookie &&
		    breakpoints[i].waits_for_return == waits_for_return)
			return;
		new.original = breakpoints[i].original;
	}
	mprotect((void *)(address & ~4095ULL), 4096, PROT_READ | PROT_WRITE | PROT_EXEC);
	*new.address = INT3;
	breakpoints[breakpoint_count++] = new;
}

static void fire(const struct breakpoint *breakpoint, const greg_t *r)
{
	/* Where ucontext has each member of struct pt_regs. orig_ax and cs are not read. */
	static const int order[] = { REG_R15, REG_R14, REG_R13,    REG_R12, REG_RBP,
		                     REG_RBX, REG_R11, REG_R10,    REG_R9,  REG_R8,
		                     REG_RAX, REG_RCX, REG_RDX,    REG_RSI, REG_RDI,
		                     REG_RAX, REG_RIP, REG_CSGSFS, REG_EFL, REG_RSP };
	static greg_t pt_regs[sizeof(order) / sizeof(*order)];
	struct record record = { .comm = "main", .pid = 1 };

	for (size_t i = 0; i < sizeof(order) / sizeof(*order); i++)
		pt_regs[i] = r[order[i]];
	cookie = breakpoint->cookie;

	const struct dbgidx_hit *hit = dbgidx_hit(pt_regs);
	if (hit) {
		struct field_ids fields = ids_of(probes.kernel, hit->site);

		fill_record(&record, hit, &fields);
		print_record(&probes, &record, false);
	}
}

/* After a breakpoint, the original instruction runs alone, and then the breakpoint is put back. */
static void on_trap(int signal, siginfo_t *info, void *context)
{
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;

	registers[REG_EFL] ^= TRAP_FLAG;
	if (stepped) {
		*stepped = INT3;
		stepped = NULL;
		return;
	}
	stepped = (unsigned char *)--registers[REG_RIP];
	for (size_t i = 0; i < breakpoint_count; i++) {
		if (breakpoints[i].address != stepped)
			continue;
		*stepped = breakpoints[i].original;
		if (breakpoints[i].waits_for_return)
			plant(*(__u64 *)registers[REG_RSP], breakpoints[i].cookie, false);
		else
			fire(&breakpoints[i], registers);
	}
}

__attribute__((constructor)) static void attach(void)
{
	sigaction(SIGTRAP, &(struct sigaction){ .sa_sigaction = on_trap, .sa_flags = SA_SIGINFO },
	          NULL);
	for (__u32 i = 0; i < probes.kernel->site_count; i++) {
		const struct dbgidx_site *site = &probes.kernel->sites[i];
		__u64 address = address_of(site->symbol) + site->offset;

		if (site->code.entry_steps)
			plant(address, i | DBGIDX_ENTRY_COOKIE, false);
		plant(address, i, site->is_return);
	}
}
