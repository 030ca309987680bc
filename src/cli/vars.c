/* dbgidx vars: what can be read at each site of a spec. */
#include "cli/commands.h"
#include "cli/session.h"
#include "cli/site_options.h"
#include "output/variables.h"

enum {
	OPTION_RANGE = 0x100,
	OPTION_EXTERNS
};

struct options {
	struct selection selection;
	struct plan_options plan;
	struct inventory_options inventory;
	bool all;
	struct common_options common;
};

/* Text goes straight to `out`, JSON through `json`. */
struct listing {
	const struct options *options;
	struct buffer out;
	struct json_stream json;
	struct kernel *kernel;
	bool names_kernel;
};

static error_t parse_option(int key, __attribute__((unused)) char *value, struct argp_state *state)
{
	struct options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->selection;
		state->child_inputs[1] = &options->plan;
		return 0;
	case 'a':
		options->all = true;
		return 0;
	case OPTION_RANGE:
		options->inventory.ranges = true;
		return 0;
	case OPTION_EXTERNS:
		options->inventory.globals = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options =
		(const struct argp_option[]){
			{ "all", 'a', NULL, 0, "list what cannot be read too, with the reason", 0 },
			{ "range", OPTION_RANGE, NULL, 0,
	                  "show over which bytes each local is known", 0 },
			{ "externs", OPTION_EXTERNS, NULL, 0,
	                  "list the globals that the source file can name too", 0 },
			{ 0 },
		},
	.parser = parse_option,
	.args_doc = "SPEC...",
	.doc = "List the variables that a probe can read at each site of a spec, with their C "
	       "types and where they are.\v"
	       "JSON also has the variables that cannot be read.\n\n"
	       "Example:\n  dbgidx vars -k 6.12 --range vfs_read:12",
	.children = (const struct argp_child[]){ { .argp = &selection_argp },
	                                         { .argp = &site_options_argp },
	                                         { 0 } },
};

static bool is_readable(const struct inventory_item *item)
{
	return item->argument.fetch || item->has_readable_parts;
}

static void print_site(struct listing *listing, const struct planned_site *planned,
                       const inventory_vec *items, struct arena *arena)
{
	print_variables_heading(&listing->out,
	                        listing->names_kernel ? target_release(listing->kernel->target)
	                                              : NULL,
	                        planned, arena);
	vec_for_each(item, items)
		if (listing->options->all || is_readable(item))
			print_variable(&listing->out, item);
}

static void put_site(struct listing *listing, const struct planned_site *planned,
                     const inventory_vec *items)
{
	json_open_object(&listing->json, NULL, json_variables_heading(planned));
	json_open_array(&listing->json, "variables");
	vec_for_each(item, items)
		json_put(&listing->json, NULL,
		         json_variable(item, listing->options->inventory.ranges));
	json_close(&listing->json);
	json_close(&listing->json);
}

/* False if the site has no debug info. */
static bool list_site(struct listing *listing, const struct planned_site *planned, bool is_return)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	struct argument_site probe = { .site = &planned->site, .place = planned->place };
	inventory_vec items;
	bool is_described = take_inventory(listing->kernel, &probe, is_return,
	                                   listing->options->inventory, &arena, &items);

	if (listing->options->common.json)
		put_site(listing, planned, &items);
	else if (planned->is_printed)
		print_site(listing, planned, &items, &arena);
	return is_described;
}

static enum exit_status list_spec(struct listing *listing, const struct planned_spec *planned)
{
	const struct spec *spec = planned->spec;
	const char *error = planned->error;
	bool is_described = false;

	if (listing->options->common.json) {
		json_open_object(&listing->json, NULL,
		                 json_pack("{s:o}", "spec", json_safe_string(spec->text)));
		json_open_array(&listing->json, "sites");
	}
	vec_for_each(site, &planned->sites)
		is_described |= list_site(listing, site, spec->point == POINT_RETURN);
	if (listing->options->common.json) {
		json_close(&listing->json);
		json_close(&listing->json);
	}

	vec_for_each(text, &planned->notes)
		note("%s: %s", spec->text, *text);
	if (!error && !is_described)
		error = "there is no debug info for it, so no variable is known";
	if (!error || spec->is_optional)
		return EXIT_DONE;

	struct error *failure = error_new("%s: %s", spec->text, error);
	return report(planned->hint ? error_hint(failure, "%s", planned->hint) : failure);
}

static enum exit_status list_kernel(struct listing *listing, struct target *target,
                                    const spec_vec *specs)
{
	const struct plan *plan = plan_probes(target, specs, &listing->options->plan);
	enum exit_status status = EXIT_DONE;

	listing->kernel = plan->kernel;
	if (listing->options->common.json) {
		json_open_object(&listing->json, NULL, json_kernel(target));
		json_open_array(&listing->json, "specs");
	}
	vec_for_each(text, &plan->notes)
		note("%s", *text);
	vec_for_each(spec, &plan->specs)
		status |= list_spec(listing, spec);
	if (listing->options->common.json) {
		json_close(&listing->json);
		json_close(&listing->json);
	}
	return status;
}

static enum exit_status list_kernels(const struct options *options, const spec_vec *specs)
{
	CLEANUP(session_close) struct session session = { 0 };
	struct error *error = session_open(&session, &options->common, &options->selection);
	struct listing listing = { .options = options, .names_kernel = session.several };
	enum exit_status status = EXIT_DONE;

	if (error)
		return report(error);
	listing.json.out = &listing.out;
	if (options->common.json) {
		json_open_object(&listing.json, NULL, NULL);
		json_open_array(&listing.json, "kernels");
	}
	vec_for_each(target, &session.targets)
		status |= list_kernel(&listing, *target, specs);
	if (options->common.json) {
		json_close(&listing.json);
		json_close(&listing.json);
	}

	error = session_finish(&session);
	if (!error)
		write_output(&listing.out);
	buffer_free(&listing.out);
	return error ? report(error) : status;
}

static enum exit_status run(int argc, char **argv)
{
	struct options options = { 0 };
	struct common_options *common = &options.common;
	enum exit_status status = EXIT_DONE;
	spec_vec specs = { 0 };

	parse_command(&argp, argc, argv, &options, common);
	if (!common->operands.count)
		usage_error("no spec was given");
	vec_for_each(text, &common->operands) {
		struct spec spec;
		struct error *error = spec_parse(*text, &common->arena, &spec);

		if (!error && spec.arguments.count)
			error = error_new("%s: vars takes a place without arguments", *text);
		if (error)
			status = report(error);
		else
			vec_push_in(&common->arena, &specs, spec);
	}
	vec_for_each(spec, &specs)
		vec_push(&options.selection.prefixes, spec->module);

	enum exit_status listed = specs.count ? list_kernels(&options, &specs) : EXIT_DONE;
	selection_free(&options.selection);
	site_options_free(&options.plan);
	common_options_free(common);
	return MAX(status, listed);
}

const struct command vars_command = { "vars", "list the variables that a probe can read", run };
