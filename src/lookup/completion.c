#include "lookup/completion.h"

#include <ctype.h>

#include "base/str.h"
#include "target/type_names.h"
#include "values/evaluate.h"

enum {
	MAX_SITES = 16 /* the copies of a function have the same variables */
};

struct completion {
	struct arena *arena;
	const char *lead;  /* the last argument, up to the name */
	const char *start; /* of the name */
	string_vec *names;
};

static void offer(const struct completion *completion, const char *name, struct c_type type)
{
	if (!*name || !starts_with(name, completion->start))
		return;
	name = arena_strdup(completion->arena, name);
	vec_push(completion->names, name);
	if (!type.image)
		return;

	bool is_pointer = c_type_bare(type)->kind == TYPE_POINTER;
	if (type_has_members(c_type_bare(is_pointer ? c_type_target(type) : type)))
		vec_push(completion->names,
		         arena_concat(completion->arena, name, is_pointer ? "->" : "."));
}

static void offer_word(const struct completion *completion, const char *word)
{
	offer(completion, word, (struct c_type){ 0 });
}

static void offer_types(const struct completion *completion, struct image *image,
                        enum type_kind kind)
{
	u64_vec ids = image ? image_named_types(image) : (u64_vec){ 0 };

	vec_for_each(id, &ids)
		if (image_type(image, *id)->kind == kind)
			offer_word(completion, image_type(image, *id)->name);
}

static void offer_variables(const struct completion *completion, const struct names *names)
{
	named_value_vec locals = names_locals(names, names->context.kind == PROBE_KRETPROBE);
	static const char *const others[] = { RETVAL_NAME, "current" };
	struct value value;

	vec_for_each(local, &locals)
		offer(completion, local->name, local->value.type);
	/* A source file declares thousands of globals, which would bury the locals. */
	if (!*completion->start)
		return;

	visible_variable_vec globals = site_globals(names->context.site, completion->arena);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (!names_find(names, others[i], &value).reason)
			offer(completion, others[i], value.type);
	offer_word(completion, "$params");
	offer_word(completion, "$vars");
	if (!completion->names->count)
		vec_for_each(global, &globals)
			offer(completion, global->variable->name, global->type);
}

/* The longest end of the text that is an expression, less any prefix that binds after "->". */
static bool parse_operand(const char *text, struct arena *arena, struct expression *operand)
{
	for (; *text; text++) {
		CLEANUP(error_free_p)
		struct error *error =
			paths_parse(arena_concat(arena, text, ".m"), arena, &operand->paths);

		if (!error && vec_last(operand->paths.items)->kind == STEP_DOT) {
			vec_for_each(path, &operand->paths)
				path->count--;
			return true;
		}
	}
	return false;
}

static void offer_members(const struct completion *completion, const struct names *names)
{
	bool is_arrow = ends_with(completion->lead, "->");
	const char *text = arena_strndup(completion->arena, completion->lead,
	                                 strlen(completion->lead) - 1 - is_arrow);
	struct expression operand = { 0 };

	if (!parse_operand(text, completion->arena, &operand))
		return;

	struct c_type type = evaluate_argument(names, &operand).type;
	if (!type.image)
		return;

	c_member_vec members =
		c_type_members(is_arrow ? c_type_target(type) : type, completion->arena);
	vec_for_each(member, &members)
		offer(completion, member->name, member->type);
}

static void complete_at(const struct completion *completion, const struct planned_site *site,
                        bool is_first)
{
	struct names names = names_at(&site->site, site->place, site->kind, completion->arena);
	struct image *image = site->site.at.image;
	const char *lead = completion->lead;
	enum type_kind tagged = ends_with(lead, "struct ")  ? TYPE_STRUCT
	                        : ends_with(lead, "union ") ? TYPE_UNION
	                                                    : TYPE_VOID;

	if (ends_with(lead, "->") || ends_with(lead, ".")) {
		offer_members(completion, &names);
	} else if (!tagged) {
		offer_variables(completion, &names);
	} else if (is_first) {
		offer_types(completion, image, tagged);
		if (is_module(image))
			offer_types(completion, target_kernel(image->target), tagged);
	}
}

/* Blanks within parentheses do not end an argument. */
static const char *last_argument(const char *text)
{
	const char *start = text;

	for (int depth = 0; *text; text++) {
		depth += (*text == '(') - (*text == ')');
		if (depth <= 0 && isblank((unsigned char)*text))
			start = text + 1;
	}
	return start;
}

void complete_argument(struct target *target, const char *text, const struct plan_options *options,
                       string_vec *names)
{
	struct arena *arena = target_arena(target);
	const char *argument = last_argument(text), *name = text + strlen(text);
	spec_vec specs = { arena_new(arena, struct spec), 1, 1 };

	while (name > argument && (is_identifier_char(name[-1]) || name[-1] == '$'))
		name--;

	struct completion completion = { arena,
		                         arena_strndup(arena, argument, (size_t)(name - argument)),
		                         name, names };
	CLEANUP(error_free_p)
	struct error *error =
		spec_parse(arena_strndup(arena, text, strcspn(text, " \t")), arena, specs.items);
	if (error || argument == text || strlen(text) > MAX_SPEC_LENGTH)
		return;
	if (ends_with(completion.lead, ":")) {
		string_vec types = cast_names(arena);

		vec_for_each(type, &types)
			offer_word(&completion, *type);
		return;
	}

	const struct planned_spec *planned = plan_probes(target, &specs, options)->specs.items;
	for (size_t i = 0; i < MIN(planned->sites.count, (size_t)MAX_SITES); i++)
		complete_at(&completion, &planned->sites.items[i], i == 0);
}
