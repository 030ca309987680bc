#include "plan/latency.h"

#include "base/str.h"

struct error *add_durations(const struct plan *plan, struct planned_spec *planned)
{
	static const struct argument_spec duration = { .text = DURATION_FIELD,
		                                       .kind = ARGUMENT_DURATION };

	vec_for_each(site, &planned->sites) {
		if (!site->is_latency)
			continue;
		vec_for_each(argument, &site->arguments)
			if (streq(argument->name, DURATION_FIELD))
				return error_new(
					"%%latency has a field %s of its own: write NAME=%s",
					DURATION_FIELD, argument->spec->text);
		vec_push_in(target_arena(plan->kernel->target), &site->arguments,
		            { .spec = &duration,
		              .name = DURATION_FIELD,
		              .read = { .format = READ_UNSIGNED, .size = sizeof(uint64_t) },
		              .display_size = sizeof(uint64_t),
		              .field = { "u64", sizeof(uint64_t), 0 } });
	}
	return NULL;
}

enum probe_kind argument_probe_kind(const struct planned_site *site,
                                    const struct argument_spec *spec)
{
	return site->is_latency && !argument_needs_return(spec) ? PROBE_KPROBE : site->kind;
}
