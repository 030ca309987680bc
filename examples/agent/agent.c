/* Prints each file that is opened and each inode that is locked, until it is stopped. */
#include <ctype.h>
#include <err.h>

#include "probes.h"

#include "event.h"

/*
 * The BPF object is part of this program, so that there is one file to ship. The labels are global
 * because arm64 reaches them through the GOT, where the local labels of a section share one entry.
 */
__asm__(".pushsection .rodata\n"
        ".globl object_start, object_end\n"
        ".balign 8\n"
        "object_start: .incbin \"agent.bpf.o\"\n"
        "object_end:\n"
        ".popsection");
extern const char object_start[], object_end[];

static int print_event(void *context, void *data, size_t size)
{
	const struct dbgidx_probes *probes = context;
	const struct event *event = data;
	const struct dbgidx_site *site = &probes->kernel->sites[event->site];

	(void)size;
	printf("%u %s \"", event->pid, site->event);
	/* A file's name may hold anything, so it must not reach the terminal as it is. */
	for (const char *c = event->name; *c; c++)
		putchar(isprint((unsigned char)*c) ? *c : '?');
	if (event->number_error)
		puts("\" unknown");
	else if (site->code.event == DBGIDX_EVENT_lock)
		printf("\" inode %llu\n", event->number);
	else
		printf("\" %s\n", event->number >= -4095ULL ? strerror((int)-event->number) : "ok");
	return fflush(stdout);
}

int main(void)
{
	struct bpf_object *object =
		bpf_object__open_mem(object_start, (size_t)(object_end - object_start), NULL);
	struct dbgidx_probes probes;

	if (!object)
		err(1, "cannot open the BPF object");
	if (dbgidx_prepare(&probes, dbgidx_kernels, object))
		errx(1, "%s", probes.error);
	if (bpf_object__load(object))
		err(1, "cannot load the BPF object");
	if (dbgidx_attach(&probes, bpf_object__find_program_by_name(object, "on_hit")))
		errx(1, "%s", probes.error);
	warnx("attached to %zu sites of %s", probes.kernel->site_count - probes.skipped,
	      probes.kernel->release);

	struct ring_buffer *events = ring_buffer__new(
		bpf_object__find_map_fd_by_name(object, "events"), print_event, &probes, NULL);
	while (events && (ring_buffer__poll(events, -1) >= 0 || errno == EINTR))
		continue;
	/* The kernel takes the probes away when the process ends. */
	err(1, "cannot read the events");
}
