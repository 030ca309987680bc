/* --format script: script.sh, with a table of definitions in the place of its marker. */
#include "base/embed.h"
#include "base/map.h"
#include "base/str.h"
#include "output/guards.h"
#include "output/quoting.h"
#include "tracefs/settings.h"

EMBED(script_template, "src/output/script.sh");

#define MARKER "@TABLE@\n"

/*
 * The table is a quoted here-document, so nothing in it is expanded. Text cannot end that or add
 * a field: each row starts with a keyword, and tabs and newlines are escaped.
 */
static void put_field(struct buffer *out, const char *text)
{
	buffer_put_u8(out, '\t');
	append_ascii(out, text);
}

static void put_kernel_row(struct buffer *out, struct target *target)
{
	const struct image *kernel = target_kernel(target);

	buffer_append_string(out, "kernel");
	put_field(out, kernel ? kernel->identity.build_id : "-");
	put_field(out, target_release(target));
	put_field(out, target_arch(target)->name);
	buffer_put_u8(out, '\n');
}

static void put_module_row(struct buffer *out, const struct image *module,
                           struct string_map *listed)
{
	if (string_map_slot(listed, module->identity.build_id)->number++)
		return;
	buffer_append_string(out, "module");
	put_field(out, module->identity.build_id);
	put_field(out, module->identity.name);
	buffer_put_u8(out, '\n');
}

/* Every known build of each module that a line depends on, even one that has no line itself. */
static void put_module_rows(struct buffer *out, const struct kernel_plan *kernel,
                            const guarded_line_vec *lines)
{
	CLEANUP(string_map_free) struct string_map listed = { 0 };
	CLEANUP(string_map_free) struct string_map names = { 0 };

	vec_for_each(line, lines) {
		vec_for_each(guard, &line->guards) {
			put_module_row(out, guard->module, &listed);
			string_map_slot(&names, guard->module->identity.name)->number = 1;
		}
	}
	vec_for_each(variant, &kernel->variants) {
		const char *name = variant->module->identity.name;
		struct image *winner;

		if (!string_map_get(&names, name).number)
			continue;
		put_module_row(out, variant->module, &listed);

		CLEANUP(error_free_p)
		struct error *error =
			target_find_image(kernel->plan->kernel->target, name, &winner);
		if (!error)
			put_module_row(out, winner, &listed);
	}
}

static void put_spec_rows(struct buffer *out, const struct plan *plan)
{
	size_t number = 0;

	vec_for_each(spec, &plan->specs) {
		buffer_printf(out, "spec\t%zu\t%s", ++number,
		              spec->spec->is_optional ? "optional" : "required");
		put_field(out, spec->spec->text);
		if (spec->error)
			put_field(out, spec->error);
		buffer_put_u8(out, '\n');
	}
}

static void start_row(struct buffer *out, const char *keyword, const struct guarded_line *line)
{
	buffer_printf(out, "%s\t%zu\t%s", keyword, line->spec + 1, line->guards.count ? "" : "-");
	vec_for_each(guard, &line->guards) {
		buffer_printf(out, "%s%c", guard == line->guards.items ? "" : ",", guard->kind);
		append_ascii(out, guard->module->identity.build_id);
	}
}

/* The sites of an event repeat its settings. No text has a control character: none would parse. */
static void put_line_rows(struct buffer *out, const struct guarded_line *line,
                          struct string_map *listed, struct arena *arena)
{
	setting_vec settings = site_settings(line->site, line->event, arena);

	vec_for_each(setting, &settings) {
		size_t start = out->size;

		if (setting->kind == SETTING_PROBE) {
			start_row(out, "probe", line);
			buffer_printf(out, "\t%s\n", setting->text);
		} else if (has_settings(line->site)) {
			start_row(out, "setting", line);
			buffer_printf(out, "\t%s\t%s\t%s\t%s\n", settings.items[0].event,
			              setting_kind_name(setting->kind), setting->event,
			              setting->text);
			if (string_map_slot(listed, arena_strdup(arena, buffer_string(out) + start))
			            ->number++)
				out->size = start;
		}
	}
}

void script_start(struct buffer *out)
{
	buffer_append(out, script_template,
	              (size_t)(strstr(script_template, MARKER) - script_template));
}

void script_add(struct buffer *out, const struct kernel_plan *kernel)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	CLEANUP(string_map_free) struct string_map listed = { 0 };
	guarded_line_vec lines = guard_lines(kernel, &arena);

	put_kernel_row(out, kernel->plan->kernel->target);
	put_module_rows(out, kernel, &lines);
	put_spec_rows(out, kernel->plan);
	vec_for_each(line, &lines)
		put_line_rows(out, line, &listed, &arena);
}

void script_end(struct buffer *out)
{
	buffer_append_string(out, strstr(script_template, MARKER) + strlen(MARKER));
}
