#include "output/decode_sites.h"

#include "base/hash.h"
#include "base/str.h"
#include "query/enumerators.h"
#include "query/symbolize.h"
#include "target/symbols.h"
#include "tracefs/settings.h"

static uint64_t event_key(struct bytes event)
{
	return hash_bytes(event.data, event.size, 0);
}

static uint64_t place_key(struct bytes event, struct bytes symbol, uint64_t offset)
{
	return hash_bytes(symbol.data, symbol.size, event_key(event) + offset);
}

static const struct map *enum_names(struct traced_sites *sites, struct c_type type, uint64_t size)
{
	uint64_t key[] = { (uintptr_t)type.image, type.unit, type.id };
	union map_value *slot = map_slot(&sites->enums, hash_bytes(key, sizeof(key), 0));

	if (slot->pointer)
		return slot->pointer;

	CLEANUP(arena_free) struct arena scratch = { 0 };
	enumerator_vec constants = enum_constants(type, &scratch);
	struct map *names = slot->pointer = target_new_map(type.image->target);
	vec_for_each(constant, &constants)
		if (!map_get(names, low_bytes(constant->value, size)).pointer)
			map_slot(names, low_bytes(constant->value, size))->pointer =
				(void *)constant->name;
	return names;
}

static int compare_functions(const void *a, const void *b)
{
	return COMPARE(((const struct function_address *)a)->start,
	               ((const struct function_address *)b)->start);
}

static void add_section_functions(struct traced_sites *sites, struct image *kernel, place_t start,
                                  uint64_t text_address)
{
	struct symbol_group group = image_symbols_at(kernel, start);

	if (!group.count)
		group = image_symbols_after(kernel, start);
	for (; group.count; group = image_symbols_after(kernel, group.symbols->place)) {
		place_t place = group.symbols->place;
		struct symbol_offset printed = symbol_offset_at(kernel, place);

		if (!printed.offset)
			vec_push_in(
				&sites->arena, &sites->functions,
				{ place_address(kernel, place) - text_address, printed.symbol });
	}
}

/* Only vmlinux's: nothing tells where a module was loaded. */
static void load_functions(struct traced_sites *sites)
{
	struct target *target = sites->plan->kernel->target;
	struct image *kernel = target_kernel(target);

	if (sites->has_functions || !sites->options.text_address || !kernel)
		return;
	sites->has_functions = true;

	symbol_hit_vec text = target_symbols(target, kernel, MATCH_EXACT, "_text");
	const section_vec *sections = image_sections(kernel);
	for (uint32_t i = 0; text.count && i < sections->count; i++)
		if (sections->items[i].is_code)
			add_section_functions(sites, kernel, place_in(i + 1, 0),
			                      place_address(kernel, text.items->symbol.place));
	vec_sort(&sites->functions, compare_functions);
}

static enum value_syntax syntax_of(struct field_type type)
{
	bool is_string = strstr(type.name, "str"), is_character = streq(type.name, "char");

	if (!*type.name)
		return VALUE_ANY;
	if (type.count)
		return is_string || is_character ? VALUE_TEXTS : VALUE_WORDS;
	if (is_string || is_character)
		return is_string ? VALUE_STRING : VALUE_CHARACTER;
	return streq(type.name, "symbol") ? VALUE_WORDS : VALUE_NUMBER;
}

static struct field_display display_of(struct traced_sites *sites, const struct argument *argument)
{
	struct field_display field = { .name = argument->name,
		                       .syntax = syntax_of(argument->field),
		                       .display = argument->display,
		                       .size = argument->display_size,
		                       .is_array = argument->field.count,
		                       .type = argument->field,
		                       .arch = sites->plan->kernel->arch,
		                       .functions = &sites->functions,
		                       .text_address = &sites->options.text_address };
	uint64_t size;

	if (field.display == DISPLAY_FUNCTION)
		load_functions(sites);
	if (field.display != DISPLAY_ENUM)
		return field;
	field.size = c_type_size(*argument->enum_type, &size) ? (uint8_t)size : sizeof(size);
	field.constants = enum_names(sites, *argument->enum_type, field.size);
	return field;
}

static void add_field(struct traced_sites *sites, struct traced_site *traced,
                      const struct argument *argument)
{
	struct field_display field = display_of(sites, argument);
	size_t i = traced->field_count++;

	field.is_bare = traced->site->is_latency;
	if (field.is_bare)
		field.syntax = field_type_is_string(field.type) ? VALUE_ANY : VALUE_NUMBER;
	/* Only a kprobe looks a symbol up. */
	if (field.is_bare && streq(field.type.name, "symbol")) {
		field.display = DISPLAY_FUNCTION;
		load_functions(sites);
	}
	traced->displays[i] = traced->plain_displays[i] = field;
	if (!argument->spec->expression.cast.display)
		traced->plain_displays[i].display = DISPLAY_PLAIN;
	traced->has_text |= field.syntax >= VALUE_STRING;
	traced->fields[i] = (struct trace_field){
		bytes_of_string(arena_concat(&sites->arena, " ", argument->name, "=")), field.syntax
	};
}

static void add_fields(struct traced_sites *sites, struct traced_site *traced,
                       const argument_vec *arguments)
{
	static const struct argument_spec raw = { .kind = ARGUMENT_RAW };
	static const struct argument comm = { &raw, COMM_FIELD, .field.name = "string" };
	struct arena *arena = &sites->arena;
	size_t room = arguments->count + 1;

	traced->fields = arena_array(arena, struct trace_field, room);
	traced->displays = arena_array(arena, struct field_display, room);
	traced->plain_displays = arena_array(arena, struct field_display, room);
	vec_for_each(argument, arguments)
		if (!argument->unavailable)
			add_field(sites, traced, argument);
	if (counts_by_comm(traced->site)) {
		size_t i = traced->field_count;

		add_field(sites, traced, &comm);
		traced->displays[i].is_hidden = traced->plain_displays[i].is_hidden = true;
	}
}

static void add_site(struct traced_sites *sites, const struct planned_spec *spec,
                     const struct planned_site *site)
{
	struct traced_site *traced = arena_new(&sites->arena, struct traced_site);
	struct bytes event = bytes_of_string(site->event);
	/* A return probe prints its function alone, and a synthetic event no place. */
	uint64_t key = place_key(event, bytes_of_string(site->is_latency ? "" : site->symbol),
	                         site->kind == PROBE_KRETPROBE ? 0 : site->offset);

	*traced = (struct traced_site){ spec, site, site->event,
		                        .next = map_get(&sites->by_place, key).pointer };
	/* The size of a module's last symbol depends on how the module was laid out. */
	if (!is_module(site->site.at.image))
		traced->symbol_size = symbol_offset_at(site->site.at.image, site->place).size;
	add_fields(sites, traced, &site->arguments);
	map_slot(&sites->by_place, key)->pointer = traced;
	map_slot(&sites->by_event, event_key(event))->pointer = traced;
}

void traced_sites_load(struct traced_sites *sites)
{
	vec_for_each(spec, &sites->plan->specs)
		vec_for_each(site, &spec->sites)
			if (site->is_printed && site->event && site->symbol)
				add_site(sites, spec, site);
}

void traced_sites_free(struct traced_sites *sites)
{
	arena_free(&sites->arena);
	map_free(&sites->by_place);
	map_free(&sites->by_event);
	map_free(&sites->enums);
}

/* The name of a synthetic event may have groups after it: see synthetic_name. */
static struct bytes event_of(const struct traced_sites *sites, const struct trace_line *line)
{
	for (struct bytes name = line->event; !line->symbol.size && name.size; name.size--) {
		if (name.size != line->event.size &&
		    !bytes_start_with(bytes_after(line->event, name.size), "__"))
			continue;

		const struct traced_site *traced =
			map_get(&sites->by_event, event_key(name)).pointer;
		if (traced && (traced->site->is_latency || name.size == line->event.size))
			return name;
	}
	return line->event;
}

const struct traced_site *sites_at_place(const struct traced_sites *sites,
                                         const struct trace_line *line)
{
	return map_get(&sites->by_place,
	               place_key(event_of(sites, line), line->symbol, line->offset))
	        .pointer;
}

const struct traced_site *site_of_event(const struct traced_sites *sites,
                                        const struct trace_line *line)
{
	return map_get(&sites->by_event, event_key(event_of(sites, line))).pointer;
}
