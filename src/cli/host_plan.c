#include "cli/host_plan.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/str.h"
#include "input/host.h"
#include "tracefs/backend.h"

static struct error *check_kernel(struct target *target)
{
	struct host host = host_identify(target_arena(target));
	const struct image *kernel = target_kernel(target);

	if (!host.build_id)
		return error_usage(
			"/sys/kernel/notes has no build-id, so the kernel's build is unknown");
	if (!kernel)
		return error_hint(
			error_usage("only modules of %s are cached", target_release(target)),
			"add its kernel: dbgidx add running");
	if (!streq(kernel->identity.build_id, host.build_id))
		return error_hint(error_usage("this host runs the build %s of %s, not %s of %s",
		                              host.build_id, host.release,
		                              kernel->identity.build_id, target_release(target)),
		                  "leave -k out");
	return NULL;
}

/* Of several cached builds of a module, the loaded one. */
static struct target *with_loaded_builds(struct target *target)
{
	image_vec shadowed = target_shadowed_modules(target);

	vec_for_each(module, &shadowed) {
		const struct identity *identity = &(*module)->identity;
		const char *loaded = loaded_module_build_id(target_arena(target), identity->name);

		if (loaded && streq(loaded, identity->build_id))
			target = target_with_module(target, *module);
	}
	return target;
}

static void give_up(struct planned_spec *planned, const char *error, const char *hint)
{
	vec_for_each(site, &planned->sites)
		site->is_printed = false;
	planned->printed_count = planned->notes.count = 0;
	planned->status = SPEC_REFUSED;
	planned->error = error;
	planned->hint = hint;
}

/* Code that is not loaded does not run, so leaving it out loses nothing until it is. */
static void keep_loaded_sites(struct planned_spec *planned, struct arena *arena)
{
	const char *absent = NULL;

	vec_for_each(site, &planned->sites) {
		image_vec modules = site->is_printed ? site_modules(site, arena) : (image_vec){ 0 };

		vec_for_each(module, &modules) {
			const struct identity *identity = &(*module)->identity;
			const char *loaded = loaded_module_build_id(arena, identity->name);

			if (loaded && !streq(loaded, identity->build_id)) {
				give_up(planned,
				        arena_printf(arena,
				                     "module %s is loaded in the build %s, not %s",
				                     identity->name, loaded, identity->build_id),
				        "add the file that it was loaded from");
				return;
			}
			if (!loaded && site->is_printed) {
				site->is_printed = false;
				planned->printed_count--;
				absent = identity->name;
			}
		}
	}
	if (absent && !planned->printed_count)
		give_up(planned, arena_printf(arena, "module %s is not loaded", absent), NULL);
	else if (absent)
		vec_push_in(arena, &planned->notes,
		            arena_printf(arena, "skipping modules that are not loaded, such as %s",
		                         absent));
}

struct error *plan_for_host(const struct session *session, const spec_vec *specs,
                            const struct plan_options *options, struct plan **plan)
{
	if (session->targets.count > 1)
		return error_usage("only the running kernel can be traced");
	TRY(check_kernel(session->targets.items[0]));

	struct target *target = with_loaded_builds(session->targets.items[0]);
	*plan = plan_probes(target, specs, options);
	vec_for_each(planned, &(*plan)->specs)
		keep_loaded_sites(planned, target_arena(target));
	return NULL;
}

uint64_t host_text_address(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	AUTO_FREE char *line = NULL;
	uint64_t address = 0;

	if (!symbols)
		return 0;
	for (size_t room = 0; getline(&line, &room, symbols) > 0;) {
		if (ends_with(line, " _text\n")) {
			address = strtoull(line, NULL, 16);
			break;
		}
	}
	fclose(symbols);
	return address;
}
