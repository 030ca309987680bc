/* __trace_kprobe_create, register_trace_kprobe and dyn_event_release. */
#include "kernel/check.h"

#include <inttypes.h>

#include "base/str.h"
#include "kernel/fields.h"
#include "kernel/tracepoint.h"

enum {
	/* What old kernels' buffers keep of a word that a removal matches. */
	REMOVAL_BUFFER_TEXT = 63
};

struct checked_probe {
	const char *place; /* as kprobe_events lists it */
	field_vec fields;
	bool is_removed;
};

struct checked_event {
	const char *group;
	const char *name;
	enum probe_kind kind;
	VEC(struct checked_probe *) probes;
	size_t live_count; /* 0: it was removed */
};

/* One line on its way through the checks. */
struct check {
	struct checker *checker;
	struct kernel *kernel;
	struct arena *arena;
	struct definition definition;
	struct checked_line result;
	const char **why;
};

static enum refusal check_first_word(struct check *check)
{
	const struct kernel_features *features = &check->kernel->features;
	const struct definition *definition = &check->definition;

	if (definition->kind == DEFINITION_REMOVAL)
		return definition->is_indented && !features->indented_removals
		               ? refuse(check->why, REFUSED_SYNTAX, NOT_A_DEFINITION)
		               : ACCEPTED;
	if (!definition->event || strlen(definition->event) <= MAX_EVENT_NAME)
		return ACCEPTED;
	if (!features->long_event_names)
		return refuse(check->why, REFUSED_TOO_LONG, EVENT_NAME_TOO_LONG);
	check->result.warning =
		"later kernels, and updates of this one, refuse an event name of 64 "
		"characters";
	return ACCEPTED;
}

static enum refusal check_features(struct check *check)
{
	const struct kernel_features *features = &check->kernel->features;
	const struct definition *definition = &check->definition;

	if (!features->kprobe_events)
		return REFUSED_NO_KPROBE_EVENTS;
	if (definition->has_return_suffix && !features->return_suffix)
		return refuse(check->why, REFUSED_MISSING_FEATURE,
		              "this kernel lacks %return: use r:");
	if (definition->max_active && !features->max_active)
		return refuse(check->why, REFUSED_MISSING_FEATURE,
		              "this kernel takes no number after r");
	if (definition->has_loose_name && !features->loose_event_names)
		return refuse(check->why, REFUSED_MISSING_FEATURE,
		              "this kernel needs GROUP/EVENT, both C identifiers");
	if (definition->probe_kind == PROBE_KRETPROBE && definition->anchor.offset &&
	    !features->return_offset)
		return refuse(check->why, REFUSED_MISSING_FEATURE,
		              "this kernel takes no offset in a return probe");
	return ACCEPTED;
}

/* A place that the kernel cannot find, and that might belong to a module, is kept for later. */
static enum refusal leave_pending(struct check *check, const char *warning)
{
	check->result.is_pending = true;
	check->result.warning = warning;
	return ACCEPTED;
}

static enum refusal resolve_address(struct check *check)
{
	struct image *image = target_kernel(check->kernel->target);
	uint64_t address = check->definition.address;

	if (!image || check->kernel->features.kaslr)
		return leave_pending(check, "an address cannot be checked, as KASLR puts other "
		                            "code there, or none, at each boot");

	place_t place = place_at_address(image_sections(image), address);
	if (place == NOWHERE)
		return leave_pending(
			check, "the address is not in the kernel, which accepts it all the same");
	check->result.at = (struct image_place){ image, place };
	return ACCEPTED;
}

static enum refusal resolve_symbol(struct check *check)
{
	const struct anchor *anchor = &check->definition.anchor;
	struct image_place at;
	enum refusal refusal = kernel_resolve(check->kernel, *anchor, check->checker->time, &at);

	if (refusal == ACCEPTED)
		check->result.at = at;
	if (refusal != REFUSED_UNKNOWN_MODULE)
		return refusal;
	return leave_pending(check, arena_printf(check->arena,
	                                         "no module %s is cached for this kernel, which "
	                                         "accepts the line unchecked and waits for one",
	                                         anchor->module));
}

static struct probe_point point_of(const struct check *check)
{
	return (struct probe_point){ check->result.at, check->definition.probe_kind,
		                     check->checker->time };
}

static enum refusal check_place(struct check *check)
{
	UNLESS_REFUSED(check->definition.anchor.symbol ? resolve_symbol(check)
	                                               : resolve_address(check));
	if (check->result.is_pending)
		return ACCEPTED;

	const struct anchor *anchor = &check->definition.anchor;
	bool is_by_name = anchor->symbol && !anchor->offset;

	if (is_by_name && kernel_may_mistake_entry(check->result.at))
		check->result.warning = "so short a function may get its probe put in the next "
					"one; 'dbgidx probe' gives an exact offset";

	struct verdict verdict = is_by_name
	                                 ? kernel_verdict(check->kernel, point_of(check))
	                                 : kernel_verdict_by_offset(check->kernel, point_of(check));
	if (verdict.refusal == ACCEPTED)
		check->result.at.place = verdict.place;
	return verdict.refusal;
}

static const char *full_symbol(const struct check *check)
{
	return anchor_symbol(check->definition.anchor, check->arena);
}

static enum refusal check_arguments(struct check *check, field_vec *fields)
{
	const struct anchor *anchor = &check->definition.anchor;
	struct fetch_context context = { .kernel = check->kernel };
	struct field_list list;

	if (!check->definition.arguments.count)
		return ACCEPTED;
	/* For an address, the kernel notes neither that it is an entry nor that it is a return. */
	if (anchor->symbol)
		context =
			kernel_fetch_context(check->kernel, *anchor, point_of(check), check->arena);

	enum refusal refusal =
		kernel_parse_fields(&context, &check->definition.arguments, check->arena, &list);
	if (refusal != ACCEPTED)
		return refuse(check->why, refusal,
		              list.culprit
		                      ? arena_printf(check->arena, "%s: %s", list.culprit, list.why)
		                      : list.why);
	if (list.totals.record_size > MAX_BUFFERED_RECORD)
		check->result.warning = "the fields do not fit a 4 KB page of the trace buffer, so "
					"the kernel will drop every hit";
	if (list.dropped)
		check->result.warning = "this kernel ignores the arguments after the 128th";
	*fields = list.fields;
	return ACCEPTED;
}

/* p_SYM_OFF, cut to size, through sanitize_event_name. */
static const char *default_event(const struct check *check)
{
	const struct definition *definition = &check->definition;
	char kind = definition->probe_kind == PROBE_KRETPROBE ? 'r' : 'p';
	char *name =
		definition->anchor.symbol
			? arena_printf(check->arena, "%c_%s_%" PRId64, kind, full_symbol(check),
	                               definition->anchor.offset)
			: arena_printf(check->arena, "%c_0x%016" PRIx64, kind, definition->address);

	name[strnlen(name, MAX_EVENT_NAME)] = '\0';
	for (char *next = name; (next = strpbrk(next, ":."));)
		*next = '_';
	return name;
}

static const char *listed_place(const struct check *check)
{
	const struct anchor *anchor = &check->definition.anchor;

	if (!anchor->symbol)
		return check->definition.place;
	if (!anchor->offset)
		return full_symbol(check);

	CLEANUP(buffer_free) struct buffer offset = { 0 };
	buffer_put_decimal(&offset, anchor->offset);
	return arena_concat(check->arena, full_symbol(check), "+", buffer_string(&offset));
}

static bool have_same_types(const field_vec *a, const field_vec *b)
{
	if (a->count != b->count)
		return false;
	for (size_t i = 0; i < a->count; i++) {
		const struct field *x = &a->items[i];
		const struct field *y = &b->items[i];
		if (!streq(x->name, y->name) || !same_field_type(x->type, y->type))
			return false;
	}
	return true;
}

/* What trace_kprobe_has_same_kprobe compares. */
static const char *probe_key(const struct check *check, const struct checked_probe *probe)
{
	CLEANUP(buffer_free) struct buffer fetches = { 0 };

	vec_for_each(field, &probe->fields) {
		buffer_put_u8(&fetches, ' ');
		buffer_append_string(&fetches, field->text);
	}
	return arena_concat(check->arena, check->result.event, " ", probe->place,
	                    fetches.size ? buffer_string(&fetches) : "");
}

static void remove_probe(struct checked_event *event, struct checked_probe *probe)
{
	probe->is_removed = true;
	event->live_count--;
}

/* append_trace_kprobe; before it existed, the new probe took the old one's place. */
static enum refusal join_event(struct check *check, struct checked_event *event,
                               const struct checked_probe *probe, const char *key)
{
	const struct checked_probe *twin = string_map_get(&check->checker->probes, key).pointer;

	if (!check->kernel->features.shared_events) {
		check->result.warning = "on this kernel it replaces the earlier probe of its event";
		remove_probe(event, event->probes.items[0]);
		return ACCEPTED;
	}
	if (event->kind != check->definition.probe_kind)
		return refuse(check->why, REFUSED_EVENT_CLASH,
		              "an event cannot have both probes and return probes");
	if (!have_same_types(&event->probes.items[0]->fields, &probe->fields))
		return refuse(check->why, REFUSED_EVENT_CLASH,
		              "an earlier line gave its event other fields");
	return twin && !twin->is_removed ? REFUSED_DUPLICATE : ACCEPTED;
}

static struct checked_event *find_event(struct check *check)
{
	struct checker *checker = check->checker;
	const struct definition *definition = &check->definition;
	const char *group = definition->group ? definition->group : "kprobes";
	const char *name = definition->event ? definition->event : default_event(check);

	check->result.event = arena_concat(check->arena, group, "/", name);

	union map_value *slot = string_map_slot(&checker->events, check->result.event);
	if (!slot->pointer) {
		struct checked_event *event = arena_new(check->arena, struct checked_event);
		*event = (struct checked_event){ .group = group, .name = name };
		slot->pointer = event;
		vec_push_in(check->arena, &checker->event_list, event);
	}
	return slot->pointer;
}

static enum refusal add_probe(struct check *check)
{
	struct checked_event *event = find_event(check);
	struct checked_probe *probe = arena_new(check->arena, struct checked_probe);

	UNLESS_REFUSED(check_place(check));
	UNLESS_REFUSED(check_arguments(check, &probe->fields));
	probe->place = listed_place(check);

	const char *key = probe_key(check, probe);
	if (event->live_count)
		UNLESS_REFUSED(join_event(check, event, probe, key));
	else if (kernel_has_static_event(check->kernel, event->group, event->name))
		return refuse(check->why, REFUSED_EVENT_CLASH, "a tracepoint has this name");

	if (!event->live_count++)
		event->probes.count = 0;
	event->kind = check->definition.probe_kind;
	vec_push_in(check->arena, &event->probes, probe);
	string_map_slot(&check->checker->probes, key)->pointer = probe;
	return ACCEPTED;
}

static bool word_matches(const char *word, const char *listed, bool is_whole)
{
	if (is_whole)
		return streq(word, listed);
	return strlen(word) <= REMOVAL_BUFFER_TEXT && !strncmp(word, listed, REMOVAL_BUFFER_TEXT);
}

/* trace_kprobe_match_command_head: the place as it is listed, then any leading NAME=FETCH. */
static bool removal_matches(const struct check *check, const struct checked_probe *probe)
{
	const struct kernel_features *features = &check->kernel->features;
	const struct definition *removal = &check->definition;
	CLEANUP(arena_free) struct arena scratch = { 0 };

	if (!removal->place)
		return true;
	if (!word_matches(removal->place, probe->place, features->matches_whole_place) ||
	    removal->arguments.count > probe->fields.count)
		return false;
	for (size_t i = 0; i < removal->arguments.count; i++) {
		const struct field *field = &probe->fields.items[i];

		/* The kernel keeps %pd and %pD only as the loads that they stand for. */
		if (is_path_fetch(field->text) ||
		    !word_matches(removal->arguments.items[i],
		                  arena_concat(&scratch, field->name, "=", field->text),
		                  features->matches_whole_arguments))
			return false;
	}
	return true;
}

static size_t remove_from_event(const struct check *check, struct checked_event *event)
{
	const struct definition *removal = &check->definition;
	size_t before = event->live_count;

	if ((removal->group && !streq(removal->group, event->group)) ||
	    (removal->event && !streq(removal->event, event->name)))
		return 0;
	vec_for_each(probe, &event->probes)
		if (!(*probe)->is_removed &&
		    (!check->kernel->features.shared_events || removal_matches(check, *probe)))
			remove_probe(event, *probe);
	return before - event->live_count;
}

static enum refusal remove_probes(struct check *check)
{
	size_t count = 0;

	if (check->definition.group && check->definition.event)
		count = remove_from_event(check, find_event(check));
	else
		vec_for_each(event, &check->checker->event_list)
			count += remove_from_event(check, *event);
	return count ? ACCEPTED : REFUSED_UNKNOWN_EVENT;
}

static enum refusal run_line(struct check *check, const char *line)
{
	UNLESS_REFUSED(definition_parse(line, check->arena, &check->definition, check->why));
	if (check->definition.kind == DEFINITION_NOTHING)
		return ACCEPTED;
	UNLESS_REFUSED(check_first_word(check));
	UNLESS_REFUSED(check_features(check));
	return check->definition.kind == DEFINITION_PROBE ? add_probe(check) : remove_probes(check);
}

struct checked_line check_line(struct checker *checker, const char *line)
{
	const char *why = NULL;
	struct check check = {
		.checker = checker, .kernel = checker->kernel, .arena = &checker->arena, .why = &why
	};

	check.result.refusal = run_line(&check, line);
	if (check.result.refusal != ACCEPTED) {
		check.result.why = why ? why : refusal_message(check.result.refusal);
		check.result.warning = NULL;
		check.result.is_pending = false;
	}
	return check.result;
}

void checker_free(struct checker *checker)
{
	string_map_free(&checker->events);
	string_map_free(&checker->probes);
	arena_free(&checker->arena);
}
