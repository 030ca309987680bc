#include "bpf/sites.h"

#include "base/banner.h"
#include "base/str.h"
#include "bpf/raw_fetch.h"
#include "plan/latency.h"

static const struct expr *leaf(enum expr_kind kind, struct arena *arena)
{
	return expr_new(&(struct expr_builder){ .arena = arena }, (struct expr){ .kind = kind });
}

struct bpf_argument bpf_argument_of(const struct argument *argument, struct arena *arena)
{
	struct expr_builder builder = { .arena = arena };

	if (argument->spec->kind != ARGUMENT_DURATION)
		return *(const struct bpf_argument *)argument->backend_data;

	const struct expr *now = leaf(EXPR_TIME, arena);
	const struct expr *start = expr_new(&builder, (struct expr){ EXPR_AT_ENTRY, .left = now });
	return (struct bpf_argument){ .value = expr_operator(&builder, OPERATOR_SUBTRACT, now,
		                                             start) };
}

struct bpf_argument bpf_field(struct field_ref field, struct arena *arena)
{
	static const enum expr_kind kinds[] = {
		[FIELD_PID] = EXPR_PID, [FIELD_COMM] = EXPR_COMM, [FIELD_CPU] = EXPR_CPU
	};

	return field.argument ? bpf_argument_of(field.argument, arena)
	                      : (struct bpf_argument){ .value = leaf(kinds[field.source], arena) };
}

/* %pd and %pD stand for the string in a dentry. */
static const struct expr *follow_to_name(struct expr_builder *builder, const struct expr *pointer,
                                         enum read_format format)
{
	unsigned size = builder->kernel->arch->pointer_size;

	if (format == READ_FILE)
		pointer = expr_load(builder,
		                    expr_plus(builder, pointer,
		                              expr_offsetof(builder, "file", "f_path.dentry")),
		                    size, false);
	return expr_load(
		builder,
		expr_plus(builder, pointer, expr_offsetof(builder, "dentry", "d_name.name")), size,
		false);
}

static const struct expr *value_of_argument(struct expr_builder *builder,
                                            const struct planned_site *site,
                                            struct argument *argument)
{
	struct read *read = &argument->read;
	const struct expr *x = argument->spec->kind == ARGUMENT_RAW
	                               ? expr_of_raw_fetch(builder, site, argument->spec, read)
	                               : expr_of_chain(builder, &read->chain);

	if (builder->unavailable) {
		argument->is_invalid = argument->spec->kind == ARGUMENT_RAW;
		return x;
	}
	if (read->count > MAX_ARRAY_LENGTH)
		return expr_unavailable(builder, ARRAY_TOO_LONG);
	if (read->count && (read->bit_size || read->format >= READ_SYMBOL))
		return expr_unavailable(builder,
		                        "BPF reads only arrays of plain numbers: name an element");
	x = expr_finish_read(builder, x, read);
	if (read->format == READ_DENTRY || read->format == READ_FILE) {
		x = follow_to_name(builder, x, read->format);
		*read = (struct read){ .format = READ_STRING };
	}
	if (read->format == READ_UNTYPED)
		read->format = READ_HEX;
	if (read->format == READ_SYMSTR)
		read->format = READ_SYMBOL;
	return x;
}

void encode_bpf_arguments(const struct plan *plan, struct planned_site *site, struct arena *arena)
{
	vec_for_each(argument, &site->arguments) {
		struct expr_builder builder = { .kernel = plan->kernel, .arena = arena };
		const struct read *read = &argument->read;

		if (argument->unavailable)
			continue;

		struct bpf_argument *encoded = arena_new(arena, struct bpf_argument);
		encoded->value = value_of_argument(&builder, site, argument);
		encoded->is_user = read->chain.last.is_user;
		encoded->is_saved = argument_probe_kind(site, argument->spec) != site->kind;
		if (encoded->is_saved && read->count)
			expr_unavailable(&builder, "%latency cannot carry an array");
		argument->unavailable = builder.unavailable;
		if (argument->unavailable)
			continue;
		argument->backend_data = encoded;
		argument->field = (struct field_type){ read_type_name(read->format, read->size),
			                               read->size, (uint8_t)read->count };
	}
}

const char *bpf_base_unavailable(struct kernel *kernel, const struct pointer_chain *chain)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	struct expr_builder builder = { .kernel = kernel, .arena = &arena };

	expr_of_chain(&builder, chain);
	return builder.unavailable;
}

static void walk_site(const struct planned_site *site, void (*visit)(const struct expr *, void *),
                      void *context)
{
	vec_for_each(argument, &site->arguments)
		if (!argument->unavailable && argument->backend_data)
			expr_walk(((const struct bpf_argument *)argument->backend_data)->value,
			          visit, context);
}

static void find_entry_value(const struct expr *expr, void *found)
{
	*(bool *)found |= expr->kind == EXPR_AT_ENTRY;
}

bool site_needs_entry_probe(const struct planned_site *site)
{
	bool found = site->is_latency;

	walk_site(site, find_entry_value, &found);
	return found;
}

struct module_list {
	image_vec modules;
	struct arena *arena;
};

static void list_module(const struct expr *expr, void *context)
{
	struct module_list *list = context;

	add_module_once(&list->modules, expr->image, list->arena);
}

image_vec bpf_site_modules(const struct planned_site *site, struct arena *arena)
{
	struct module_list list = { .arena = arena };

	add_module_once(&list.modules, site->site.at.image, arena);
	walk_site(site, list_module, &list);
	return list.modules;
}

void refuse_site(struct planned_site *site, enum refusal refusal, const char *why)
{
	if (site->refusal != ACCEPTED)
		return;
	site->refusal = refusal;
	site->refusal_detail = why;
}

/* filter_parse_regex gives these characters a meaning, and a leading ! too. */
static bool can_match(const struct filter *filter)
{
	if (!filter)
		return true;
	if (filter->op != FILTER_GLOB)
		return can_match(filter->left) && can_match(filter->right);

	const char *special = strpbrk(filter->string, "*?[\\");
	return *filter->string != '!' && (!special || streq(special, "*"));
}

struct string_match string_match_of(const struct filter *filter, struct arena *arena)
{
	bool is_prefix = filter->op == FILTER_GLOB && ends_with(filter->string, "*");

	return (struct string_match){ arena_strndup(arena, filter->string,
		                                    strlen(filter->string) - is_prefix),
		                      is_prefix, filter->op == FILTER_NOT_EQUAL };
}

/* perf_kprobe_init copies the name into KSYM_NAME_LEN bytes. */
static bool fits_pmu(struct target *target, struct anchor anchor)
{
	size_t limit = release_version(target_release(target)) >= RELEASE(6, 1) ? 512 : 128;

	return strlen(anchor_symbol(anchor, target_arena(target))) < limit;
}

void check_bpf_site(struct plan *plan, struct planned_site *site)
{
	struct kernel *kernel = plan->kernel;

	if (!kernel_has_bpf_probes(kernel))
		refuse_site(site, REFUSED_MISSING_FEATURE,
		            "BPF needs Linux 4.17 and CONFIG_BPF_EVENTS, which this kernel lacks");
	if (kernel->arch->convention && !kernel->arch->runs_bpf)
		plan_add_note(plan, "warning: BPF output is supported on x86-64 and arm64 only, "
		                    "and may read wrong values here: use --format script");
	if (!can_match(site->filter)) {
		site->refusal = REFUSED_FILTER;
		site->refusal_detail =
			"in BPF, ~ takes only a prefix, as in \"text*\"; --format script "
			"takes any glob";
	}
	if (site->is_latency && !kernel->arch->convention)
		refuse_site(site, REFUSED_MISSING_FEATURE,
		            "%latency needs the stack pointer, which is not known on this "
		            "architecture");
	if (site->anchor.symbol && !fits_pmu(kernel->target, site->anchor))
		refuse_site(site, REFUSED_TOO_LONG, NULL);
	if (site->refusal == ACCEPTED && site->anchor.module &&
	    kernel_pmu_may_refuse_prefix(kernel))
		plan_add_note(plan,
		              "a site has no name but MODULE:SYMBOL, which perf_event_open refuses "
		              "before Linux 6.11 unless the kernel has a stable fix");
}
