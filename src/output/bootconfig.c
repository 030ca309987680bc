/* Boot-time tracing, as trace_boot.c reads it through lib/bootconfig.c. */
#include <inttypes.h>

#include "base/map.h"
#include "base/str.h"
#include "output/formats.h"
#include "output/quoting.h"
#include "plan/event_name.h"
#include "tracefs/backend.h"

/* trace_boot_add_kprobe_event makes each value a line: this, the event, the value and 2 blanks. */
#define LINE_START "p:kprobes/"

enum {
	MAX_BOOT_LINE = 255, /* MAX_BUF_LEN */
	MAX_BOOT_EVENT = MAX_EVENT_NAME - (sizeof(LINE_START) - 1),
	MAX_FILE_SIZE = 32767 - 4, /* XBC_DATA_MAX, less the NUL and padding in the initrd */
};

struct boot_event {
	const char *name;
	VEC(const struct planned_site *) sites;
};

struct boot_writer {
	const struct kernel_features *features;
	struct arena *arena;
	string_vec *notes;
	VEC(struct boot_event *) events;
	struct string_map by_full_name;
	struct string_map taken_names;
	bool has_modules;
};

#define add_note(writer, ...) \
	vec_push_in((writer)->arena, (writer)->notes, arena_printf((writer)->arena, __VA_ARGS__))

/* All events are in the group "kprobes", where "enable" is a keyword. */
static const char *boot_name(struct boot_writer *writer, const struct planned_site *site)
{
	const char *name = site->event;

	if (strlen(name) > MAX_BOOT_EVENT || streq(name, "enable") ||
	    string_map_get(&writer->taken_names, name).number) {
		name = event_name_salted(name, site->group, MAX_BOOT_EVENT, writer->arena);
		add_note(writer, "%s/%s is kprobes/%s in bootconfig", site->group, site->event,
		         name);
	}
	string_map_slot(&writer->taken_names, name)->number = 1;
	return name;
}

/* __xbc_parse_value knows two quotes, no escapes, and only printable characters. */
static bool can_be_quoted(const char *text)
{
	for (const char *next = text; *next; next++)
		if ((unsigned char)*next > '~')
			return false;
	return !strchr(text, '"') || !strchr(text, '\'');
}

/* Why a site cannot be written, or NULL. */
static const char *why_left_out(struct boot_writer *writer, const struct planned_site *site)
{
	if (!can_be_quoted(site_definition(site)))
		return "bootconfig cannot quote its text";
	if (site->kind == PROBE_KRETPROBE && !writer->features->return_suffix)
		return "this kernel's bootconfig has no return probes";
	if (site_modules(site, writer->arena).count > is_module(site->site.at.image))
		return "it reads a symbol of a module that is not loaded at boot";
	return NULL;
}

static void add_site(struct boot_writer *writer, const struct planned_site *site)
{
	const char *full_name = arena_printf(writer->arena, "%s/%s", site->group, site->event);
	const char *why = why_left_out(writer, site);

	if (why) {
		add_note(writer, "%s: left out %s+%" PRIu32 ": %s", full_name, site->symbol,
		         site->offset, why);
		return;
	}

	union map_value *slot = string_map_slot(&writer->by_full_name, full_name);
	struct boot_event *event = slot->pointer;
	if (!event) {
		slot->pointer = event = arena_new(writer->arena, struct boot_event);
		*event = (struct boot_event){ .name = boot_name(writer, site) };
		vec_push_in(writer->arena, &writer->events, event);
	}
	vec_push_in(writer->arena, &event->sites, site);
	writer->has_modules |= is_module(site->site.at.image);
}

/*
 * Sets `value` to a site's definition without its first word, cut after at most `most` words and
 * `room` bytes. Gives the number of words that it has.
 */
static size_t write_value(struct buffer *value, const struct planned_site *site, size_t most,
                          size_t room)
{
	size_t words = 1;

	value->size = 0;
	append_place_word(value, site);
	if (site->kind == PROBE_KRETPROBE)
		buffer_append_string(value, "%return");
	if (!most || value->size > room)
		return 0;
	vec_for_each(argument, &site->arguments) {
		size_t before = value->size;

		append_argument_word(value, argument);
		if (words == most || value->size > room) {
			value->size = before;
			break;
		}
		words += !argument->unavailable;
	}
	return words;
}

/* The sites of an event must have the same fields, so all lose the arguments that one has to. */
static string_vec event_values(struct boot_writer *writer, const struct boot_event *event)
{
	CLEANUP(buffer_free) struct buffer value = { 0 };
	CLEANUP(string_map_free) struct string_map seen = { 0 };
	size_t room = MAX_BOOT_LINE - strlen(LINE_START) - strlen(event->name) - 2;
	size_t all_words = write_value(&value, event->sites.items[0], SIZE_MAX, SIZE_MAX);
	size_t words = all_words;
	string_vec values = { 0 };

	vec_for_each(site, &event->sites)
		words = write_value(&value, *site, words, room);
	if (!words) {
		add_note(writer, "kprobes/%s: left out, as a symbol is too long for bootconfig",
		         event->name);
		return values;
	}
	if (words < all_words)
		add_note(writer,
		         "kprobes/%s: left out its last %zu argument%s, as a line of bootconfig "
		         "has at most %d bytes",
		         event->name, all_words - words, plural(all_words - words), MAX_BOOT_LINE);
	vec_for_each(site, &event->sites) {
		write_value(&value, *site, words, room);

		const char *kept = arena_strdup(writer->arena, buffer_string(&value));
		if (!string_map_slot(&seen, kept)->number++)
			vec_push_in(writer->arena, &values, kept);
	}
	return values;
}

static void put_event(struct buffer *out, const char *name, const string_vec *values)
{
	buffer_printf(out, "ftrace.event.kprobes.%s {\n\tprobes = ", name);
	vec_for_each(value, values) {
		char quote = strchr(*value, '"') ? '\'' : '"';
		buffer_printf(out, "%c%s%c%s", quote, *value, quote,
		              value == vec_last(values) ? "\n" : ",\n\t\t");
	}
	buffer_append_string(out, "\tenable\n}\n");
}

static void put_heading(struct buffer *out, struct target *target)
{
	const struct image *kernel = target_kernel(target);

	buffer_append_string(out, "# Made by dbgidx for Linux ");
	append_ascii(out, target_release(target));
	if (kernel)
		buffer_printf(out, ", build-id %s", kernel->identity.build_id);
	buffer_append_string(
		out, ".\n# Another build would accept these offsets, and probe other code.\n");
}

struct error *format_bootconfig(struct buffer *out, const struct plan *plan, string_vec *notes)
{
	struct target *target = plan->kernel->target;
	struct boot_writer writer = { .features = &plan->kernel->features,
		                      .arena = target_arena(target),
		                      .notes = notes };
	CLEANUP(buffer_free) struct buffer text = { 0 };
	size_t event_count = 0;

	vec_for_each(spec, &plan->specs)
		vec_for_each(site, &spec->sites)
			if (site->is_printed)
				add_site(&writer, site);
	string_map_free(&writer.by_full_name);
	string_map_free(&writer.taken_names);

	put_heading(&text, target);
	vec_for_each(event, &writer.events) {
		string_vec values = event_values(&writer, *event);
		if (values.count)
			put_event(&text, (*event)->name, &values);
		event_count += values.count != 0;
	}
	if (text.size > MAX_FILE_SIZE)
		return error_hint(
			error_new("the bootconfig would have %zu bytes, and the kernel takes %d",
		                  text.size, MAX_FILE_SIZE),
			"choose fewer sites, with --no-inlines or --within");
	/* The kernel refuses a configuration without keys. */
	if (!event_count)
		return NULL;
	if (!writer.features->bootconfig)
		add_note(&writer, "this kernel was built without CONFIG_BOOTTIME_TRACING, and will "
		                  "ignore the file");
	if (writer.has_modules)
		add_note(&writer, "probes in modules are armed when those load, with no check of "
		                  "their build");
	buffer_append(out, text.data, text.size);
	return NULL;
}
