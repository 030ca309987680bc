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
                              struct arena *arena, symbol_ref_vec *mentions)
{
	struct definition definition;
	const char *why = NULL;

	if (!looks_like_definition(line)) {
		symbol_refs_in_line(log, line, is_indented, arena, mentions);
		return NULL;
	}

	enum refusal refusal = definition_parse(line, arena, &definition, &why);
	if (refusal != ACCEPTED)
		return error_new("not a kprobe definition: %s", why ?: refusal_message(refusal));
	if (definition.kind != DEFINITION_PROBE)
		return NULL;

	const char *event = definition.event ?: "";
	vec_push_in(arena, mentions,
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

static uint32_t probe_shift(struct located located)
{
	struct probe_point point = { .at.image = located.at.image,
		                     .at.place = located.at.place,
		                     .time = AT_BOOT_TIME };
	place_t moved = kernel_verdict(kernel_of(located.at.image->target), point).place;

	return moved > located.at.place ? (uint32_t)(moved - located.at.place) : 0;
}

void answer_set(struct answer *answer, const struct symbol_ref *mention, struct located located)
{
	bool is_probe_syntax = mention->event || (mention->symbol && !mention->size);

	answer->mention = mention;
	answer->shown = symbol_offset_at(located.at.image, located.at.place);
	answer->probe_shift = is_probe_syntax && !answer->shown.offset ? probe_shift(located) : 0;
	answer->shown.offset += located.stepped_back;
	if (mention->event) {
		located.at.place += answer->probe_shift;
		answer->shown.offset += answer->probe_shift;
	}
	answer->site = site_at(located.at.image, located.at.place);
	inline_stack(&answer->site, &answer->stack);
	answer->entered.count = 0;
	if (mention->event)
		entered_functions(&answer->site, &answer->entered);
}

void answer_free(struct answer *answer)
{
	vec_free(&answer->stack);
	vec_free(&answer->entered);
}
