/* What a bpftrace probe prints and counts: its fields, shown as `trace` shows them. */
#include <ctype.h>
#include <inttypes.h>

#include "base/errno_names.h"
#include "base/str.h"
#include "output/bpftrace.h"
#include "query/enumerators.h"

enum {
	MAX_TABLES = 48 /* BEGIN fills them all, and one program may use 64 maps */
};

/* The program's own maps have these names, or start with one and a number. */
static bool is_reserved(const char *name)
{
	static const char *const prefixes[] = { "reg", "arg", "start" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (starts_with(name, prefixes[i]) &&
		    isdigit((unsigned char)name[strlen(prefixes[i])]))
			return true;
	return streq(name, &GATE[1]) || streq(name, &TRACER[1]) || streq(name, "builds_found");
}

static const char *new_map(struct bpftrace_program *program, const char *purpose,
                           const char *wanted)
{
	char *base = arena_concat(program->arena, is_reserved(wanted) ? "@_" : "@", wanted);
	const char *name = base;

	for (char *c = base + 1; *c; c++)
		*c = isalnum((unsigned char)*c) ? *c : '_';
	for (unsigned n = 2; string_map_slot(&program->taken, name)->number++; n++)
		name = arena_printf(program->arena, "%s_%u", base, n);
	string_map_slot(&program->maps, purpose)->pointer = (void *)name;
	return name;
}

static enumerator_vec error_names(struct arena *arena)
{
	enumerator_vec names = { 0 };

	for (uint64_t number = 1; number <= MAX_ERRNO; number++)
		if (errno_name(number))
			vec_push_in(arena, &names,
			            { .name = arena_concat(arena, "-", errno_name(number)),
			              .value = -number });
	return names;
}

/* Every table has 0, which printf's %.0 leaves out. */
static void fill_table(struct bpftrace_program *program, const char *table, enumerator_vec names)
{
	CLEANUP(map_free) struct map filled = { 0 };
	size_t column = 0;

	vec_push_in(program->arena, &names, { .name = "0" });
	vec_for_each(name, &names) {
		if (strlen(name->name) >= BPFTRACE_STRING_SIZE || !map_add(&filled, name->value))
			continue;

		const char *statement = arena_printf(program->arena, "%s[%" PRId64 "] = %s;", table,
		                                     (int64_t)name->value,
		                                     bpftrace_string(name->name, program->arena));
		bool fits = column && column + strlen(statement) < 90;
		buffer_printf(&program->tables, "%s%s", fits ? " " : "\n\t", statement);
		column = (fits ? column + 1 : 0) + strlen(statement);
	}
	program->table_count++;
	vec_push_in(program->arena, &program->private_maps, table);
}

/* The map from an argument's values to their names; NULL if it is shown as a number. */
static const char *table_of(struct bpftrace_program *program, const struct argument *argument)
{
	bool is_enum = argument->display == DISPLAY_ENUM;

	if (argument->read.count || (!is_enum && argument->display != DISPLAY_ERRNO))
		return NULL;

	const struct c_type *type = argument->enum_type;
	const char *purpose =
		is_enum ? arena_printf(program->arena, "enum %p %" PRIx64, (void *)type->image,
	                               (uint64_t)c_type_defined(*type).id)
			: "errno";
	const char *table = string_map_get(&program->maps, purpose).pointer;
	if (table || program->table_count == MAX_TABLES)
		return table;

	enumerator_vec names =
		is_enum ? enum_constants(*type, program->arena) : error_names(program->arena);
	if (!names.count)
		return NULL;
	table = new_map(program, purpose,
	                !is_enum                    ? "errno"
	                : *c_type_bare(*type)->name ? c_type_bare(*type)->name
	                                            : "enum");
	fill_table(program, table, names);
	return table;
}

/* The statements that lead to one printf. */
struct printing {
	struct bpftrace_program *program;
	const struct bpftrace_writer *writer;
	const struct planned_site *site;
	const char *indent;
	struct buffer *out;
	struct buffer format;
	struct buffer arguments;
};

static void add(struct printing *printing, const char *conversion, const char *value)
{
	buffer_append_string(&printing->format, conversion);
	buffer_printf(&printing->arguments, ", %s", value);
}

/* A value that bpftrace formats by its own type; or NULL. */
static const char *typed_value(const struct argument *argument, const char *value,
                               struct arena *arena)
{
	if (argument->display == DISPLAY_IPV4)
		return arena_concat(arena, "ntop(2, (uint32)", value, ")");
	if (argument->display == DISPLAY_FUNCTION || argument->read.format == READ_SYMBOL)
		return arena_concat(arena, "ksym(", value, ")");
	return NULL;
}

static const char *unused_variable(const struct planned_site *site, const char *name,
                                   struct arena *arena)
{
	vec_for_each(argument, &site->arguments)
		if (streq(argument->name, name))
			return unused_variable(site, arena_concat(arena, name, "_"), arena);
	return name;
}

/* Gives the new variable, with its $. */
static const char *assign(struct printing *printing, const char *wanted, const char *value)
{
	struct arena *arena = printing->program->arena;
	const char *variable =
		arena_concat(arena, "$", unused_variable(printing->site, wanted, arena));

	buffer_printf(printing->out, "%s%s = %s;\n", printing->indent, variable, value);
	return variable;
}

static void add_number(struct printing *printing, const struct argument *argument,
                       const char *value)
{
	struct arena *arena = printing->program->arena;
	enum read_format format = argument->read.format;
	const char *typed = typed_value(argument, value, arena);
	const char *table = table_of(printing->program, argument);
	const char *letters = format == READ_SIGNED ? "lld" : format == READ_HEX ? "llx" : "llu";

	if (typed) {
		add(printing, "%s", typed);
	} else if (format == READ_CHAR) {
		add(printing, "\\\"%c\\\"", value);
	} else if (!table) {
		add(printing, arena_concat(arena, format == READ_HEX ? "0x%" : "%", letters),
		    value);
	} else {
		/* Either it has no name, or the number is a 0 that is printed with no digits. */
		const char *name = assign(printing, arena_concat(arena, argument->name, "_name"),
		                          arena_concat(arena, table, "[(int64)", value, "]"));
		const char *unnamed = format == READ_HEX ? "\"0x\"" : "\"\"";

		if (format == READ_HEX)
			buffer_printf(printing->out, "%sif (%s == \"\") { %s = %s; }\n",
			              printing->indent, name, name, unnamed);
		add(printing, "%s", name);
		add(printing, arena_concat(arena, "%.0", letters),
		    arena_concat(arena, name, " == ", unnamed, " ? (int64)", value, " : 0"));
	}
}

static void add_field(struct printing *printing, const struct argument *argument)
{
	struct arena *arena = printing->program->arena;
	const char *variable = arena_concat(arena, "$", argument->name);

	buffer_printf(&printing->format, " %s=", argument->name);
	if (read_is_string(&argument->read)) {
		add(printing, "\\\"%s\\\"", variable);
	} else if (argument->display == DISPLAY_IPV6) {
		const char *address = arena_concat(
			arena, "$",
			unused_variable(printing->site, arena_concat(arena, argument->name, "_ip"),
		                        arena));

		printing->program->has_ipv6 = true;
		buffer_printf(printing->out, "%s%s\n", printing->indent,
		              bpftrace_ipv6_assignment(printing->writer, address, argument));
		add(printing, "%s", address);
	} else if (argument->read.count) {
		for (unsigned i = 0; i < argument->read.count; i++) {
			buffer_put_u8(&printing->format, i ? ',' : '{');
			add_number(printing, argument,
			           bpftrace_element(printing->writer, argument, i));
		}
		buffer_put_u8(&printing->format, '}');
	} else {
		add_number(printing, argument, variable);
	}
}

/* Only these characters are sure to mean nothing to bpftrace's printf or to a terminal. */
static void append_format_text(struct buffer *out, const char *text)
{
	for (; *text; text++)
		buffer_printf(out,
		              isalnum((unsigned char)*text) || strchr("_./+-", *text) ? "%c"
		                                                                      : "\\\\x%02x",
		              *text & 0xff);
}

static void append_printf(struct printing *printing, bool has_stack)
{
	const struct planned_site *site = printing->site;
	const char *indent = printing->indent, *time = assign(printing, "time_us", "nsecs / 1000");

	append_format_text(&printing->format, site->event);
	buffer_put_u8(&printing->format, ' ');
	append_format_text(&printing->format, site->site.file ?: site->symbol);
	buffer_printf(&printing->format, site->site.file ? ":%u" : "+%u",
	              site->site.file ? site->site.line : site->offset);
	vec_for_each(argument, &site->arguments)
		if (!argument->unavailable)
			add_field(printing, argument);
	if (has_stack)
		add(printing, "%s", "kstack");
	buffer_printf(printing->out, "%sprintf(\"%%llu.%%06llu %%s-%%d %s%s\",\n", indent,
	              buffer_string(&printing->format), has_stack ? "" : "\\n");
	buffer_printf(printing->out, "%s       %s / 1000000, %s %% 1000000, comm, tid%s);\n",
	              indent, time, time, buffer_string(&printing->arguments));
}

static void append_histogram(struct printing *printing, const struct action *action)
{
	struct buffer *out = printing->out;
	const struct planned_site *site = printing->site;
	struct bpftrace_program *program = printing->program;
	const struct argument *argument = action->key.argument;
	const char *key = bpftrace_field(printing->writer, action->key);
	const char *table = argument ? table_of(program, argument) : NULL;
	const char *typed = argument ? typed_value(argument, key, program->arena) : NULL;
	/* A map's keys must all have one type. */
	const char *purpose = arena_printf(program->arena, "%s/%s %s %d %d %d", site->group,
	                                   site->event, field_name(action->key), action->key.source,
	                                   !!table, typed ? (int)argument->display : -1);
	const char *map = string_map_get(&program->maps, purpose).pointer
	                          ?: new_map(program, purpose,
	                                     arena_concat(program->arena, site->event, "_",
	                                                  field_name(action->key)));

	if (action->is_log2)
		buffer_printf(out, "%s = hist(%s);\n", map, key);
	else if (table)
		buffer_printf(out, "%s[%s[(int64)%s], %s] = count();\n", map, table, key, key);
	else
		buffer_printf(out, "%s[%s] = count();\n", map, typed ?: key);
}

void append_site_output(struct buffer *out, struct bpftrace_program *program,
                        const struct bpftrace_writer *writer, const struct planned_site *site,
                        const char *indent)
{
	struct printing printing = { program, writer, site, indent, .out = out };
	bool has_stack = false;

	vec_for_each(action, &site->actions) {
		has_stack |= action->kind == ACTION_STACK;
		if (action->kind != ACTION_HISTOGRAM)
			continue;
		buffer_append_string(out, indent);
		append_histogram(&printing, action);
	}
	if (has_stack || !site->actions.count)
		append_printf(&printing, has_stack);
	buffer_free(&printing.format);
	buffer_free(&printing.arguments);
}
