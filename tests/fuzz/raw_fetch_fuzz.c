/* The kernel's fetch syntax as the BPF formats read it: any text is refused, or can be written out.
 */
#include "../unit/bare_kernel.h"
#include "bpf/sites.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	const struct plan plan = { .kernel = bare_kernel() };
	const struct argument_spec *spec;
	CLEANUP(error_free_p)
	struct error *error =
		argument_parse(arena_strndup(&arena, (const char *)data, size), &arena, &spec);

	if (error || spec->kind != ARGUMENT_RAW)
		return 0;
	for (enum probe_kind kind = PROBE_KPROBE; kind <= PROBE_KRETPROBE; kind++) {
		struct argument argument = { .spec = spec, .name = "a" };
		struct planned_site site = { .site.at.image = target_kernel(plan.kernel->target),
			                     .kind = kind,
			                     .arguments = { &argument, 1, 1 } };

		libbpf_backend.encode_arguments(&plan, &site, &arena);
		if (!argument.unavailable && !*libbpf_backend.describe(&argument, &arena).fetch)
			abort();
	}
	return 0;
}
