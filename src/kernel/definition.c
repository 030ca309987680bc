#include "kernel/definition.h"

#include <ctype.h>

#include "base/str.h"
#include "kernel/fetch.h"
#include "kernel/tokens.h"

/* The kernel's isspace is Latin-1's, so it has the no-break space. */
#define BLANKS " \t\n\v\f\r\xa0"

/* argv_split: the next word, ended in place; NULL after the last. */
static char *next_word(char **rest)
{
	char *word = *rest + strspn(*rest, BLANKS);
	char *end = word + strcspn(word, BLANKS);

	*rest = end + (*end != '\0');
	*end = '\0';
	return *word ? word : NULL;
}

/* Ends `text` at the first `separator`, and gives what follows; NULL if there is none. */
static char *cut_at(char *text, char separator)
{
	char *found = strchr(text, separator);

	if (!found)
		return NULL;
	*found = '\0';
	return found + 1;
}

/* traceprobe_parse_event_name */
static enum refusal parse_event_name(char *name, struct definition *definition, const char **why)
{
	char separator = strchr(name, '/') ? '/' : '.';
	char *event = cut_at(name, separator);

	if (event) {
		if (strlen(name) > MAX_EVENT_NAME)
			return refuse(why, REFUSED_TOO_LONG,
			              "a group name has at most 63 characters");
		if (!kernel_is_group_name(name))
			return refuse(why, REFUSED_BAD_EVENT_NAME,
			              "a group name must be a C identifier");
		definition->group = name;
		definition->has_loose_name = separator == '.' || !*event || strchr(name, '-');
		if (!*event)
			return ACCEPTED;
		name = event;
	}
	/* Old kernels forget to count the NUL. */
	if (strlen(name) > MAX_EVENT_NAME + 1)
		return refuse(why, REFUSED_TOO_LONG, EVENT_NAME_TOO_LONG);
	if (!kernel_is_name(name))
		return refuse(why, REFUSED_BAD_EVENT_NAME, "an event name must be a C identifier");
	definition->event = name;
	return ACCEPTED;
}

/* The first word, as __trace_kprobe_create reads it: letters after the p or r are ignored. */
static enum refusal parse_head(char *head, struct definition *definition, const char **why)
{
	char *name = cut_at(head, ':');
	uint64_t max_active = 0;

	definition->probe_kind = head[0] == 'r' ? PROBE_KRETPROBE : PROBE_KPROBE;
	if (isdigit((unsigned char)head[1])) {
		if (definition->probe_kind != PROBE_KRETPROBE)
			return refuse(why, REFUSED_SYNTAX, "only r takes a number of instances");
		if (strlen(head + 1) > MAX_EVENT_NAME ||
		    !kernel_parse_unsigned(head + 1, 0, &max_active) || max_active < 1 ||
		    max_active > MAX_ACTIVE)
			return refuse(why, REFUSED_SYNTAX,
			              "the number after r must be from 1 to 4096");
	}
	definition->max_active = (uint32_t)max_active;
	return name ? parse_event_name(name, definition, why) : ACCEPTED;
}

static enum refusal parse_place(char *place, struct definition *definition, const char **why)
{
	struct anchor *anchor = &definition->anchor;
	uint64_t address;

	if (kernel_parse_unsigned(place, 0, &address)) {
		definition->address = address;
		return ACCEPTED;
	}
	if (strchr(place, '/') && strchr(place, ':'))
		return refuse(why, REFUSED_SYNTAX, "PATH:OFFSET belongs in uprobe_events");

	const char *suffix = cut_at(place, '%');
	if (suffix && !streq(suffix, "return"))
		return refuse(why, REFUSED_SYNTAX, "only %return may follow the place");
	if (suffix) {
		definition->probe_kind = PROBE_KRETPROBE;
		definition->has_return_suffix = true;
	}

	const char *dash = strchr(place, '-');
	if (dash && strchr(dash, ':'))
		return refuse(why, REFUSED_SYNTAX, "a module's name is written with _ for -");
	if (!kernel_split_offset(place, &anchor->offset) || anchor->offset < 0 ||
	    anchor->offset > UINT32_MAX)
		return refuse(why, REFUSED_SYNTAX, "the offset must be an unsigned 32-bit number");

	const char *symbol = cut_at(place, ':');
	anchor->module = symbol ? place : NULL;
	anchor->symbol = symbol ? symbol : place;
	return ACCEPTED;
}

/* dyn_event_release, which checks no names: a bad one just matches nothing. */
static enum refusal parse_removal(char *head, struct definition *definition, const char **why)
{
	if (head[1] != ':' || !head[2])
		return refuse(why, REFUSED_SYNTAX, "a removal is -:[GROUP/]EVENT");

	char *name = head + 2;
	const char *event = cut_at(name, '/');
	definition->kind = DEFINITION_REMOVAL;
	definition->group = event ? name : NULL;
	definition->has_loose_name = event && !*event;
	if (!definition->has_loose_name)
		definition->event = event ? event : name;
	return ACCEPTED;
}

enum refusal definition_parse(const char *line, struct arena *arena, struct definition *definition,
                              const char **why)
{
	*definition = (struct definition){ 0 };
	if (strlen(line) > MAX_DEFINITION)
		return refuse(why, REFUSED_TOO_LONG, "a line has at most 4094 bytes");

	/* trace_parse_run_command: # starts a comment, even inside quotes. */
	char *rest = arena_strndup(arena, line, strcspn(line, "#"));
	char *head = next_word(&rest);
	char *place = next_word(&rest);
	for (const char *word; (word = next_word(&rest));)
		vec_push_in(arena, &definition->arguments, word);
	definition->place = arena_strdup(arena, place);

	if (!head)
		return ACCEPTED;
	definition->is_indented = line[0] != head[0];
	if (head[0] == '-')
		return parse_removal(head, definition, why);
	if (head[0] != 'p' && head[0] != 'r')
		return refuse(why, REFUSED_SYNTAX, "a definition starts with p, r or -:");
	if (!place)
		return refuse(why, REFUSED_SYNTAX, "the place to probe is missing");
	definition->kind = DEFINITION_PROBE;
	UNLESS_REFUSED(parse_head(head, definition, why));
	return parse_place(place, definition, why);
}
