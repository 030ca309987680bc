#include "tracefs/backend.h"

#include "base/str.h"
#include "kernel/check.h"
#include "kernel/fields.h"
#include "plan/latency.h"
#include "tracefs/latency.h"
#include "tracefs/settings.h"

enum {
	MAX_MODULE_NAME = 56,  /* MODULE_NAME_LEN */
	MAX_SYMBOL_NAME = 512, /* KSYM_NAME_LEN */
	/* The longest "p:GROUP/EVENT MODULE:SYMBOL+OFFSET". A maxactive fits in what is spare. */
	MAX_HEAD = 2 + 2 * (MAX_EVENT_NAME + 1) + MAX_MODULE_NAME + MAX_SYMBOL_NAME + 11
};

image_vec site_modules(const struct planned_site *site, struct arena *arena)
{
	image_vec modules = { 0 };

	add_module_once(&modules, site->site.at.image, arena);
	vec_for_each(argument, &site->arguments)
		if (argument_fetcharg(argument))
			add_module_once(&modules, argument_fetcharg(argument)->parsed.symbol_image,
			                arena);
	return modules;
}

/* One site's line while its arguments are added. */
struct line_builder {
	const struct planned_site *site;
	struct fetch_context context;
	struct arena *arena;
	struct buffer words; /* of the arguments that have been given room */
	struct field_totals totals;
};

/*
 * A kernel with BTF types $retval by the line's symbol, and refuses it if that returns void. The
 * symbol may be an alias or, in a module, a neighbour. The result's register is true either way.
 */
static const char *encode_read(const struct line_builder *line, const struct argument *argument,
                               struct fetcharg *fetcharg)
{
	const struct anchor *anchor = &line->site->anchor;
	struct read read = argument->read;

	if (read.chain.base != CHAIN_RETVAL || !argument->c_type)
		return fetcharg_from_read(&line->context, &read, line->arena, fetcharg);
	if (!(anchor->module && anchor->offset) &&
	    !fetcharg_from_read(&line->context, &read, line->arena, fetcharg))
		return NULL;
	read.chain.base = CHAIN_REGISTER;
	read.chain.reg = line->context.kernel->arch->convention->result_register;
	return fetcharg_from_read(&line->context, &read, line->arena, fetcharg);
}

/* The room for the line's first words is fixed, so that every site of a spec has the same. */
static bool take_room(struct line_builder *line, const struct argument *argument)
{
	struct field_totals totals = line->totals;
	size_t start = line->words.size;
	const char *why;

	append_argument_word(&line->words, argument);
	if (line->words.size > MAX_DEFINITION - MAX_HEAD ||
	    kernel_count_field(line->context.kernel, &totals,
	                       buffer_string(&line->words) + start + 1, argument->field,
	                       &why) != ACCEPTED ||
	    totals.record_size > MAX_BUFFERED_RECORD) {
		line->words.size = start;
		return false;
	}
	line->totals = totals;
	return true;
}

/* The kernel may find a type in BTF that the cache does not know of, but not for these. */
static bool may_get_btf_type(const char *fetch)
{
	return !strpbrk(fetch, "%@\\") && !streq(fetch, "$comm");
}

static void encode_argument(struct line_builder *line, struct argument *argument)
{
	const struct argument_spec *spec = argument->spec;
	struct fetcharg fetcharg;

	line->context.kind = argument_probe_kind(line->site, spec);
	if (spec->kind == ARGUMENT_RAW) {
		argument->unavailable = fetcharg_from_text(&line->context, spec->raw_fetch,
		                                           spec->raw_type, &fetcharg);
		argument->is_invalid = argument->unavailable;
	} else {
		argument->unavailable = encode_read(line, argument, &fetcharg);
	}
	if (argument->unavailable)
		return;

	argument->backend_data = arena_copy(line->arena, &fetcharg, sizeof(fetcharg));
	argument->field = fetcharg.parsed.type;
	if (!fetcharg.type && may_get_btf_type(fetcharg.fetch))
		argument->field.name = "";
	if (!take_room(line, argument)) {
		argument->backend_data = NULL;
		argument->unavailable = "the definition has no room for more arguments";
	}
}

/* Arguments that were asked for by name get their room before those of $params and $vars. */
static void encode_arguments(const struct plan *plan, struct planned_site *site,
                             struct arena *arena)
{
	struct line_builder line = {
		.site = site,
		.context = kernel_fetch_context(plan->kernel, site->anchor, site_point(plan, site),
		                                arena),
		.arena = arena,
	};

	vec_for_each(argument, &site->arguments)
		if (!argument->unavailable && !argument_expands(argument->spec))
			encode_argument(&line, argument);
	vec_for_each(argument, &site->arguments)
		if (!argument->unavailable && argument_expands(argument->spec))
			encode_argument(&line, argument);
	buffer_free(&line.words);
	if (site->is_latency)
		limit_latency_arguments(site);
}

/* The kernel must accept the line, and put the probe on the instruction that the plan means. */
static void check_definition(struct plan *plan, struct planned_site *site, const char *definition)
{
	struct checked_line checked = check_line(&plan->checker, definition);

	if (checked.refusal != ACCEPTED) {
		site->refusal = checked.refusal;
		site->refusal_detail =
			arena_strdup(target_arena(plan->kernel->target), checked.why);
	} else if (checked.at.image != site->site.at.image || checked.at.place != site->place) {
		site->refusal = REFUSED_NO_ANCHOR;
	}
}

static void check_site(struct plan *plan, struct planned_site *site)
{
	struct arena *arena = target_arena(plan->kernel->target);

	if (has_settings(site))
		check_settings(plan->kernel, site, arena);
	if (site->refusal == ACCEPTED)
		check_definition(plan, site, site_definition(site));
	if (site->refusal == ACCEPTED && site->is_latency)
		check_definition(plan, site, site_settings(site, site->event, arena).items[1].text);
}

static void note_unchecked_symbols(struct plan *plan, const struct planned_site *site)
{
	vec_for_each(argument, &site->arguments)
		if (argument_fetcharg(argument) && argument_fetcharg(argument)->parsed.reads_symbol)
			plan_add_note(plan, "without its kernel, nothing shows that a module's "
			                    "@SYMBOL is not also the name of one in vmlinux");
}

static void encode_sites(struct plan *plan, struct planned_spec *planned)
{
	struct target *target = plan->kernel->target;
	CLEANUP(buffer_free) struct buffer line = { 0 };

	vec_for_each(site, &planned->sites) {
		if (!target_kernel(target))
			note_unchecked_symbols(plan, site);
		if (site->kind == PROBE_KRETPROBE)
			site->max_active = plan->options.max_active;
		/* A path is lost if its return is missed. */
		if (site->kind == PROBE_KRETPROBE && site->site.path && !site->max_active &&
		    plan->kernel->features.max_active)
			site->max_active = default_max_active(planned->printed_count);
		if (site->is_latency)
			encode_latency(site, planned->printed_count);
		size_tables(site, plan->options.table_size, planned->printed_count);
		if (!site->anchor.symbol)
			continue;
		line.size = 0;
		append_definition(&line, site, site->event);
		site->backend_data =
			arena_strndup(plan->site_arena, (const char *)line.data, line.size);
		check_site(plan, site);
	}
}

static struct argument_text describe(const struct argument *argument,
                                     __attribute__((unused)) struct arena *arena)
{
	const struct fetcharg *fetcharg = argument_fetcharg(argument);

	return (struct argument_text){ fetcharg->fetch, fetcharg->type };
}

const struct backend tracefs_backend = { .encode_arguments = encode_arguments,
	                                 .encode_sites = encode_sites,
	                                 .describe = describe,
	                                 .base_unavailable = fetcharg_base_unavailable };
