/* An argument's type, and whether it suits the source: traceprobe_parse_probe_arg_body. */
#include "kernel/fetch.h"

#include <ctype.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/str.h"
#include "kernel/fetch_source.h"
#include "kernel/tokens.h"
#include "target/symbols.h"

enum {
	MAX_STEPS = 16, /* FETCH_INSN_MAX, with the first and the end */
	/* MAX_ARGSTR_LEN, of FETCH:TYPE. */
	MAX_SHORT_FETCH = 63,
	MAX_LONG_FETCH = 255,
};

#define FEATURE(name) offsetof(struct kernel_features, name)
#define ALWAYS SIZE_MAX

/* probe_fetch_types. A string's size is that of its position in the record. */
static const struct fetch_type {
	const char *name;
	uint8_t size;
	size_t feature;
} fetch_types[] = {
	{ "u8", 1, ALWAYS },
	{ "u16", 2, ALWAYS },
	{ "u32", 4, ALWAYS },
	{ "u64", 8, ALWAYS },
	{ "s8", 1, ALWAYS },
	{ "s16", 2, ALWAYS },
	{ "s32", 4, ALWAYS },
	{ "s64", 8, ALWAYS },
	{ "x8", 1, FEATURE(hex_types) },
	{ "x16", 2, FEATURE(hex_types) },
	{ "x32", 4, FEATURE(hex_types) },
	{ "x64", 8, FEATURE(hex_types) },
	{ "char", 1, FEATURE(char_type) },
	{ "symbol", 8, FEATURE(symbol_type) },
	{ "string", 4, ALWAYS },
	{ "ustring", 4, FEATURE(user_memory) },
	{ "symstr", 4, FEATURE(symstr_type) },
};

static enum refusal bad_type(struct fetch_parser *parser, const char *message)
{
	return refuse(parser->why, REFUSED_BAD_TYPE, message);
}

/* find_fetch_type */
static enum refusal find_type(struct fetch_parser *parser, const char *name,
                              struct field_type *type)
{
	const char *features = (const char *)&parser->context.kernel->features;

	for (size_t i = 0; i < ARRAY_SIZE(fetch_types); i++) {
		const struct fetch_type *known = &fetch_types[i];
		if (!streq(known->name, name))
			continue;
		if (known->feature != ALWAYS && !*(const bool *)(features + known->feature))
			return refuse(parser->why, REFUSED_MISSING_FEATURE,
			              "this kernel lacks that type");
		type->name = known->name;
		type->size = known->size;
		return ACCEPTED;
	}
	return bad_type(parser, "there is no such type");
}

static const char *default_type(const struct fetch_parser *parser)
{
	static const char *const names[2][2] = { { "u32", "u64" }, { "x32", "x64" } };
	const struct kernel *kernel = parser->context.kernel;
	const char *declared = parser->value.image ? btf_field_type(&parser->value) : NULL;

	if (parser->last == FETCH_OP_DATA)
		return "string";
	return declared ? declared
	                : names[kernel->features.hex_types][kernel->arch->pointer_size == 8];
}

/* bWIDTH@OFFSET/SIZE: __parse_bitfield_probe_arg */
static enum refusal parse_bitfield(struct fetch_parser *parser, const char *text,
                                   struct field_type *type)
{
	const char *next = text + 1;
	uint64_t width = kernel_scan_unsigned(&next, 0);
	uint64_t size;
	char unit[sizeof("u64")];

	if (!width || *next != '@')
		return bad_type(parser, "a bitfield is written bWIDTH@OFFSET/SIZE");

	const char *offset_text = ++next;
	uint64_t offset = kernel_scan_unsigned(&next, 0);
	if (next == offset_text || *next != '/' || !kernel_parse_unsigned(next + 1, 0, &size) ||
	    size > 64)
		return bad_type(parser, "a bitfield is written bWIDTH@OFFSET/SIZE");
	if (width + offset > size)
		return bad_type(parser, "the bitfield does not fit its size");
	parser->steps++;
	snprintf(unit, sizeof(unit), "u%u", (unsigned)size);
	return find_type(parser, unit, type);
}

/* Cuts [N] from a type: parse_probe_arg_type. */
static enum refusal parse_array(struct fetch_parser *parser, char *text, struct field_type *type)
{
	char *open = strchr(text, '[');
	char *close = open ? strchr(open, ']') : NULL;
	uint64_t count;

	if (!open)
		return ACCEPTED;
	NEED_FEATURE(parser, arrays, "arrays");
	if (!close || close[1])
		return bad_type(parser, "an array is written TYPE[LENGTH]");
	*open = *close = '\0';
	if (!kernel_parse_unsigned(open + 1, 0, &count) || count < 1 || count > MAX_ARRAY_LENGTH)
		return bad_type(parser, "an array has from 1 to 64 elements");
	type->count = (uint8_t)count;
	return ACCEPTED;
}

static bool is_load(enum fetch_op op)
{
	return op == FETCH_OP_DEREF || op == FETCH_OP_UDEREF;
}

/* check_prepare_btf_string_fetch: a char pointer is followed implicitly. */
static enum refusal follow_declared_string(struct fetch_parser *parser)
{
	enum btf_string kind = btf_string_kind(&parser->value);

	if (kind == BTF_NOT_STRING)
		return bad_type(parser,
		                "a string must be declared as a pointer to char or an array of it");
	if (kind == BTF_CHAR_POINTER) {
		parser->steps++;
		parser->last = FETCH_OP_DEREF;
	}
	return ACCEPTED;
}

/* The store_ functions are finalize_fetch_insn, which merges a store with a final load. */
static enum refusal store_string(struct fetch_parser *parser, const struct field_type *type)
{
	if (parser->value.image)
		UNLESS_REFUSED(follow_declared_string(parser));

	bool is_constant = parser->last == FETCH_OP_IMM || parser->last == FETCH_OP_DATA;
	if (!is_load(parser->last) &&
	    (!is_constant || (type->count && parser->context.kernel->features.checks_constants)))
		return bad_type(parser, "a string is read from memory: write +0(FETCH):string");
	parser->steps += type->count ? 2 : !is_load(parser->last);
	return ACCEPTED;
}

static enum refusal store_symbol_name(struct fetch_parser *parser, const struct field_type *type)
{
	if (type->count || (parser->last != FETCH_OP_REG && parser->last != FETCH_OP_DEREF))
		return bad_type(parser, "symstr takes one value from a register or kernel memory");
	parser->steps++;
	return ACCEPTED;
}

static enum refusal store_number(struct fetch_parser *parser, const struct field_type *type)
{
	if (type->count && parser->last != FETCH_OP_DEREF)
		return bad_type(parser, "an array is read from kernel memory");
	parser->steps += type->count || !is_load(parser->last);
	return ACCEPTED;
}

static enum refusal store(struct fetch_parser *parser, const struct field_type *type)
{
	if (parser->last == FETCH_OP_DATA && (type->count || !streq(type->name, "string")))
		return bad_type(parser, "$comm and constant strings have the type string");
	if (ends_with(type->name, "string"))
		return store_string(parser, type);
	if (streq(type->name, "symstr"))
		return store_symbol_name(parser, type);
	return store_number(parser, type);
}

/* parse_btf_bitfield: with no type given, a member's bits are cut out. */
static enum refusal take_declared_type(struct fetch_parser *parser, struct field_type *type)
{
	const struct btf_value *value = &parser->value;

	UNLESS_REFUSED(find_type(parser, default_type(parser), type));
	if (value->image && value->bit_size && value->bit_size != type->size * 8U)
		parser->steps++;
	return ACCEPTED;
}

static enum refusal parse_argument(struct fetch_parser *parser, char *text, struct field_type *type)
{
	char *type_text = text;
	char *source = strsep(&type_text, ":");

	if (type_text)
		UNLESS_REFUSED(parse_array(parser, type_text, type));
	UNLESS_REFUSED(parse_fetch_source(parser, source));
	if (!type_text)
		UNLESS_REFUSED(take_declared_type(parser, type));
	else if (*type_text == 'b')
		UNLESS_REFUSED(parse_bitfield(parser, type_text, type));
	else
		UNLESS_REFUSED(find_type(parser, type_text, type));
	UNLESS_REFUSED(store(parser, type));
	if (parser->steps + 2 > MAX_STEPS)
		return refuse(parser->why, REFUSED_TOO_LONG,
		              "an argument has at most 16 fetch steps");
	return ACCEPTED;
}

bool is_path_fetch(const char *text)
{
	return ends_with(text, ":%pd") || ends_with(text, ":%pD");
}

/* traceprobe_expand_dentry_args. Only the offsets' two digits count here, not their values. */
size_t expand_path_fetch(const char *text, char *out, size_t size)
{
	int source = (int)MIN(strlen(text) - strlen(":%pd"), MAX_DEFINITION);

	if (ends_with(text, "d"))
		return (size_t)snprintf(out, size, "+0x0(+0x28(%.*s)):string", source, text);
	return (size_t)snprintf(out, size, "+0x0(+0x28(+0x48(%.*s))):string", source, text);
}

enum refusal kernel_parse_fetch(const struct fetch_context *context, const char *text,
                                struct parsed_fetch *parsed, const char **why)
{
	struct fetch_parser parser = { .context = *context, .parsed = parsed, .why = why };
	char copy[MAX_LONG_FETCH + 1];
	size_t length = strlen(text);

	*parsed = (struct parsed_fetch){ 0 };
	if (is_path_fetch(text)) {
		NEED_FEATURE(&parser, path_types, "the types %pd and %pD");
		length = expand_path_fetch(text, copy, sizeof(copy));
	} else if (length < sizeof(copy)) {
		memcpy(copy, text, length + 1);
	}
	if (context->kernel->features.long_fetches && length > MAX_LONG_FETCH)
		return refuse(why, REFUSED_TOO_LONG,
		              "its fetch is longer than the kernel's 255 characters");
	if (!context->kernel->features.long_fetches && length > MAX_SHORT_FETCH)
		return refuse(why, REFUSED_TOO_LONG,
		              "its fetch is longer than the kernel's 63 characters");
	return parse_argument(&parser, copy, &parsed->type);
}

enum refusal kernel_parse_typed_fetch(const struct fetch_context *context, const char *fetch,
                                      const char *type, struct parsed_fetch *parsed,
                                      const char **why)
{
	CLEANUP(buffer_free) struct buffer text = { 0 };

	buffer_append_string(&text, fetch);
	if (type) {
		buffer_put_u8(&text, ':');
		buffer_append_string(&text, type);
	}
	return kernel_parse_fetch(context, buffer_string(&text), parsed, why);
}

struct fetch_context kernel_fetch_context(struct kernel *kernel, struct anchor anchor,
                                          struct probe_point point, struct arena *arena)
{
	return (struct fetch_context){ .kernel = kernel,
		                       .kind = point.kind,
		                       .is_entry = point.at.image &&
		                                   kernel_takes_for_entry(kernel, point.at),
		                       .symbol = anchor_symbol(anchor, arena) };
}

bool same_field_type(struct field_type a, struct field_type b)
{
	return streq(a.name, b.name) && a.count == b.count;
}

uint64_t hash_field(const char *name, struct field_type type, uint64_t hash)
{
	return hash_next_string(type.name, hash_next_string(name, hash) + type.count);
}

bool field_type_is_string(struct field_type type)
{
	return ends_with(type.name, "string") || streq(type.name, "symstr");
}

bool field_type_is_signed(struct field_type type)
{
	return type.name[0] == 's' && isdigit((unsigned char)type.name[1]);
}

bool is_reserved_field(const char *name)
{
	static const char *const reserved[] = {
		"common_type", "common_flags", "common_preempt_count", "common_pid",
		"common_tgid", "__probe_ip",   "__probe_ret_ip",       "__probe_func",
	};

	for (size_t i = 0; i < ARRAY_SIZE(reserved); i++)
		if (*name == *reserved[i] && streq(name, reserved[i]))
			return true;
	return false;
}
