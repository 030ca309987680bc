#include "lookup/where.h"

#include "base/str.h"
#include "kernel/definition.h"
#include "kernel/verdict.h"

/* "p:EVENT PLACE", "r16 PLACE" or "-:EVENT", but not the "pc :" or "r10: 0" of a register dump. */
static bool looks_like_definition(const char *line)
{
	if (*line != 'p' && *line != 'r' && *line != '-')
		return false;

	const char *rest = line + 1 + (*line == 'r' ? strspn(line + 1, "0123456789") : 0);
	if (*rest == ':')
		return rest[1] && rest[1] != ' ';
	return *line != '-' && (*rest == ' ' || *rest == '\t') && rest[1] != ':';
}

struct error *where_read_line(struct log_state *log, const char *line, bool is_indented,
                              struct arena *arena, symbol_ref_vec *refs)
{
	struct definition definition;
	const char *why = NULL;

	if (!looks_like_definition(line)) {
		symbol_refs_in_line(log, line, is_indented, arena, refs);
		return NULL;
	}

	enum refusal refusal = definition_parse(line, arena, &definition, &why);
	if (refusal != ACCEPTED)
		return error_new("not a kprobe definition: %s", why ?: refusal_message(refusal));
	if (definition.kind != DEFINITION_PROBE)
		return NULL;

	const char *event = definition.event ?: "";
	vec_push_in(arena, refs,
	            { .text = definition.place,
	              .module = definition.anchor.module,
	              .symbol = definition.anchor.symbol,
	              .offset = definition.anchor.symbol ? (uint64_t)definition.anchor.offset
	                                                 : definition.address,
	              .event = definition.group
	                               ? arena_printf(arena, "%s/%s", definition.group, event)
	                               : event });
	return NULL;
}

static uint32_t probe_shift(struct image_place at)
{
	struct probe_point point = { at, PROBE_KPROBE, AT_BOOT_TIME };
	place_t moved = kernel_verdict(kernel_of(at.image->target), point).place;

	return moved > at.place ? (uint32_t)(moved - at.place) : 0;
}

void symbolize_ref(struct symbolized *result, const struct symbol_ref *ref, struct image_place at)
{
	bool is_probe_syntax = ref->event || (ref->symbol && !ref->size);

	result->ref = ref;
	result->shown = symbol_offset_at(at.image, at.place);
	result->probe_shift = is_probe_syntax && !result->shown.offset ? probe_shift(at) : 0;
	result->shown.offset += symbol_ref_follows_call(ref);
	if (ref->event) {
		at.place += result->probe_shift;
		result->shown.offset += result->probe_shift;
	}
	result->site = site_at(at.image, at.place);
	inline_stack(&result->site, &result->stack);
	result->entered.count = 0;
	if (ref->event)
		entered_functions(&result->site, &result->entered);
}

void symbolized_free(struct symbolized *result)
{
	vec_free(&result->stack);
	vec_free(&result->entered);
}
