/*
 * recorder OBJECT raw|decoded HITS COMMAND: runs the command, and prints the first HITS of each
 * site. It loads BPF: run it only in a guest.
 */
#define _GNU_SOURCE
#include <err.h>

#include "probes.h"

#include "record.h"

static bool decodes;

static int on_record(void *probes, void *record, size_t size)
{
	(void)size;
	print_record(probes, record, decodes);
	return 0;
}

static void store(struct dbgidx_probes *probes, const char *map, __u32 site, const void *value,
                  size_t size)
{
	if (dbgidx_store(probes, map, &site, sizeof(site), value, size))
		errx(1, "%s", probes->error);
}

static void allow_hits(struct dbgidx_probes *probes, __u32 hits)
{
	for (__u32 site = 0; site < probes->kernel->site_count; site++) {
		struct field_ids fields = ids_of(probes->kernel, site);

		store(probes, "fields_of_sites", site, &fields, sizeof(fields));
		store(probes, "budgets", site, &hits, sizeof(hits));
	}
}

int main(int argc, char **argv)
{
	struct bpf_object *object = argc == 5 ? bpf_object__open(argv[1]) : NULL;
	struct dbgidx_probes probes;

	if (!object)
		errx(2, "usage: recorder OBJECT raw|decoded HITS COMMAND");
	decodes = !strcmp(argv[2], "decoded");
	if (dbgidx_prepare(&probes, dbgidx_kernels, object) || bpf_object__load(object) ||
	    dbgidx_attach(&probes, bpf_object__find_program_by_name(object, "on_hit")))
		errx(1, "%s", probes.error);
	printf("attached %zu, skipped %zu\n", probes.kernel->site_count - probes.skipped,
	       probes.skipped);
	fflush(stdout);
	allow_hits(&probes, (__u32)strtoul(argv[3], NULL, 10));

	int status = system(argv[4]); /* NOLINT(cert-env33-c) */
	allow_hits(&probes, 0);
	ring_buffer__consume(ring_buffer__new(bpf_object__find_map_fd_by_name(object, "records"),
	                                      on_record, &probes, NULL));
	return status != 0;
}
