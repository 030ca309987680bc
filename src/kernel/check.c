/* __trace_kprobe_create, register_trace_kprobe and dyn_event_release. */
#include "kernel/check.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/str.h"
#include "kernel/fields.h"
#include "kernel/tracepoint.h"

enum {
	/* What old kernels' buffers keep of a word that a removal matches. */
	REMOVAL_BUFFER_TEXT = 63,
	LINE_ARENA_LIMIT = 8 << 10
};

struct checked_probe {
	const char *place; /* as kprobe_events lists it */
	field_vec fields;
	bool is_removed;
};

struct checked_event {
	const char *group; /* these two are from the latest line that named it */
	const char *name;
	enum probe_kind kind;
	uint64_t field_types;               /* a hash of their names and types */
	VEC(struct checked_probe *) probes; /* none with `only_adds` */
	size_t live_count;                  /* 0: it was removed */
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
		               ? refuse(check->why, REFUSED_SYNTAX,
		                        "no blank may come before a removal")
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
	return anchor->offset ? arena_printf(check->arena, "%s+%" PRId64, full_symbol(check),
	                                     anchor->offset)
	                      : full_symbol(check);
}

static uint64_t hash_field_types(const field_vec *fields)
{
	uint64_t hash = 0;

	vec_for_each(field, fields)
		hash = hash_field(field->name, field->type, hash);
	return hash;
}

/* What trace_kprobe_has_same_kprobe compares. */
static uint64_t probe_key(const struct check *check, const struct checked_event *event,
                          const field_vec *fields)
{
	const struct anchor *anchor = &check->definition.anchor;
	const uint64_t numbers[] = { (uintptr_t)event, (uint64_t)anchor->offset };
	uint64_t hash = hash_bytes(numbers, sizeof(numbers), 0);

	hash = hash_next_string(anchor->symbol ? full_symbol(check) : check->definition.place,
	                        hash);
	vec_for_each(field, fields)
		hash = hash_next_string(field->text, hash);
	return hash;
}

static void remove_probe(struct checked_event *event, struct checked_probe *probe)
{
	probe->is_removed = true;
	event->live_count--;
}

/* append_trace_kprobe; before it existed, the new probe took the old one's place. */
static enum refusal join_event(struct check *check, struct checked_event *event,
                               uint64_t field_types, uint64_t key)
{
	const struct checked_probe *twin = map_get(&check->checker->probes, key).pointer;

	if (!check->kernel->features.shared_events) {
		check->result.warning = "on this kernel it replaces the earlier probe of its event";
		vec_for_each(earlier, &event->probes)
			(*earlier)->is_removed = true;
		event->live_count = 0;
		return ACCEPTED;
	}
	if (event->kind != check->definition.probe_kind)
		return refuse(check->why, REFUSED_EVENT_CLASH,
		              "an event cannot have both probes and return probes");
	if (event->field_types != field_types)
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

	struct checked_event *event = string_map_get(&checker->events, check->result.event).pointer;
	if (!event) {
		event = arena_new(&checker->arena, struct checked_event);
		string_map_slot(&checker->events,
		                arena_strdup(&checker->arena, check->result.event))
			->pointer = event;
		if (!checker->only_adds)
			vec_push_in(&checker->arena, &checker->event_list, event);
	}
	event->group = group;
	event->name = name;
	return event;
}

/* What a removal is matched against. */
static const struct checked_probe *keep_probe(struct check *check, struct checked_event *event,
                                              field_vec fields)
{
	static const struct checked_probe never_removed;

	if (check->checker->only_adds)
		return &never_removed;

	struct checked_probe *probe = arena_new(check->arena, struct checked_probe);
	*probe = (struct checked_probe){ listed_place(check), .fields = fields };
	return *vec_push_in(check->arena, &event->probes, probe);
}

static enum refusal add_probe(struct check *check)
{
	struct checked_event *event = find_event(check);
	field_vec fields = { 0 };

	UNLESS_REFUSED(check_place(check));
	UNLESS_REFUSED(check_arguments(check, &fields));

	uint64_t field_types = hash_field_types(&fields), key = probe_key(check, event, &fields);
	if (event->live_count)
		UNLESS_REFUSED(join_event(check, event, field_types, key));
	else if (kernel_has_static_event(check->kernel, event->group, event->name))
		return refuse(check->why, REFUSED_EVENT_CLASH, "a tracepoint has this name");

	if (!event->live_count++)
		event->probes.count = 0;
	event->kind = check->definition.probe_kind;
	event->field_types = field_types;
	map_slot(&check->checker->probes, key)->pointer = (void *)keep_probe(check, event, fields);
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
	struct check check = { .checker = checker,
		               .kernel = checker->kernel,
		               .arena = checker->only_adds ? &checker->line_arena : &checker->arena,
		               .why = &why };

	if (checker->line_arena.size > LINE_ARENA_LIMIT)
		arena_free(&checker->line_arena);
	check.result.refusal = run_line(&check, line);
	if (check.result.refusal != ACCEPTED) {
		check.result.why = why ? why : refusal_message(check.result.refusal);
		check.result.warning = NULL;
		check.result.is_pending = false;
	}
	return check.result;
}

void checker_forget_places(struct checker *checker)
{
	map_clear(&checker->probes);
}

void checker_free(struct checker *checker)
{
	string_map_free(&checker->events);
	map_free(&checker->probes);
	arena_free(&checker->line_arena);
	arena_free(&checker->arena);
}
