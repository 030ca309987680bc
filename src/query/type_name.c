#include "query/type_name.h"

#include "base/str.h"
#include "query/named_types.h"
#include "target/debug.h"

#define INTEGER(spelling, bytes, type_flags)                                                     \
	{                                                                                        \
		.kind = TYPE_INTEGER, .name = (spelling), .size = (bytes), .flags = (type_flags) \
	}
#define SIGNED_AND_UNSIGNED(spelling, bytes) \
	INTEGER(spelling, bytes, TYPE_IS_SIGNED), INTEGER("unsigned " spelling, bytes, 0)
#define FIXED_WIDTH(bits)                                                                  \
	INTEGER("u" #bits, (bits) / 8, 0), INTEGER("s" #bits, (bits) / 8, TYPE_IS_SIGNED), \
		INTEGER("__u" #bits, (bits) / 8, 0),                                       \
		INTEGER("__s" #bits, (bits) / 8, TYPE_IS_SIGNED)

/* Arguments are read only on 64-bit architectures. Since 6.2 plain char is unsigned on all. */
static const struct type scalars[] = {
	{ .kind = TYPE_VOID, .name = "void" },
	INTEGER("bool", 1, TYPE_IS_BOOL),
	INTEGER("char", 1, TYPE_IS_CHAR),
	INTEGER("signed char", 1, TYPE_IS_CHAR | TYPE_IS_SIGNED),
	INTEGER("unsigned char", 1, TYPE_IS_CHAR),
	SIGNED_AND_UNSIGNED("short", 2),
	SIGNED_AND_UNSIGNED("int", 4),
	SIGNED_AND_UNSIGNED("long", 8),
	SIGNED_AND_UNSIGNED("long long", 8),
	INTEGER("size_t", 8, 0),
	FIXED_WIDTH(8),
	FIXED_WIDTH(16),
	FIXED_WIDTH(32),
	FIXED_WIDTH(64),
};

static const struct type *scalar_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(scalars); i++)
		if (streq(scalars[i].name, name))
			return &scalars[i];
	return NULL;
}

static size_t count_word(const string_vec *words, const char *wanted)
{
	size_t count = 0;

	vec_for_each(word, words)
		count += streq(*word, wanted);
	return count;
}

/* C lets the words of an integer type stand in any order. NULL if they are not one's. */
static const char *integer_spelling(const string_vec *words)
{
	static const char *const spellings[][2] = {
		{ "int", "unsigned int" },
		{ "long", "unsigned long" },
		{ "long long", "unsigned long long" },
	};
	size_t is_signed = count_word(words, "signed"), is_unsigned = count_word(words, "unsigned");
	size_t chars = count_word(words, "char"), shorts = count_word(words, "short");
	size_t ints = count_word(words, "int"), longs = count_word(words, "long");

	if (is_signed + is_unsigned + chars + shorts + ints + longs != words->count ||
	    is_signed + is_unsigned > 1 || chars + ints > 1 || chars + shorts + !!longs > 1 ||
	    longs > 2)
		return NULL;
	if (chars)
		return is_signed ? "signed char" : is_unsigned ? "unsigned char" : "char";
	if (shorts)
		return is_unsigned ? "unsigned short" : "short";
	return spellings[longs][is_unsigned];
}

bool type_name_from_words(const string_vec *words, struct type_name *type)
{
	AUTO_VEC string_vec bare = { 0 };

	vec_for_each(word, words)
		if (!streq(*word, "const") && !streq(*word, "volatile"))
			vec_push(&bare, *word);
	if (!bare.count)
		return false;

	const char *first = bare.items[0];
	*type = (struct type_name){ .name = integer_spelling(&bare) };
	for (enum type_kind kind = TYPE_STRUCT; kind <= TYPE_ENUM; kind++)
		if (streq(first, type_keyword(kind)))
			type->tagged = kind;
	if (type->tagged)
		type->name = bare.count == 2 ? bare.items[1] : NULL;
	else if (!type->name && bare.count == 1)
		type->name = first;
	return type->name;
}

const char *type_name_string(struct type_name type, struct arena *arena)
{
	const char *text = arena_concat(arena, type_keyword(type.tagged), type.tagged ? " " : "",
	                                type.name, type.pointers ? " " : "");

	for (unsigned i = 0; i < type.pointers; i++)
		text = arena_concat(arena, text, "*");
	return text;
}

const struct type *type_name_scalar(struct type_name type)
{
	return type.tagged || type.pointers ? NULL : scalar_named(type.name);
}

static bool resolve_tag(const char *name, enum type_kind tagged, struct c_type *type)
{
	struct type tag = { .kind = TYPE_TAG, .tagged = tagged, .name = name };

	type->id = target_make_type(type->image->target, &tag);
	return c_type_is_defined(*type);
}

static struct error *resolve_typedef(const char *name, struct c_type *type)
{
	c_type_vec found =
		find_named_types(*type, &(struct type_query){ NAME_OF_TYPEDEF, .name = name }, 1);

	if (found.count > 1)
		return error_new("the typedef '%s' is ambiguous: %s and %s define it differently",
		                 name, c_type_origin(found.items[0]),
		                 c_type_origin(found.items[1]));
	if (found.count) {
		*type = found.items[0];
		return NULL;
	}
	if (image_has(type->image, FACT_TYPES))
		TRY(require_all_type_names(type->image));
	return error_new("no cached file of this kernel defines a struct or a typedef named '%s'",
	                 name);
}

static struct error *resolve_name(struct type_name name, struct c_type *type)
{
	if (resolve_tag(name.name, name.tagged ?: TYPE_STRUCT, type))
		return NULL;
	if (name.tagged)
		return error_new("no cached file of this kernel defines %s %s named '%s'",
		                 name.tagged == TYPE_ENUM ? "an" : "a", type_keyword(name.tagged),
		                 name.name);
	return resolve_tag(name.name, TYPE_UNION, type) ? NULL : resolve_typedef(name.name, type);
}

struct error *type_name_resolve(struct type_name name, struct c_type scope, struct c_type *type)
{
	struct target *target = scope.image->target;
	const struct type *scalar = name.tagged ? NULL : scalar_named(name.name);

	*type = scope;
	if (scalar)
		type->id = scalar->kind == TYPE_VOID ? VOID_TYPE : target_make_type(target, scalar);
	else
		TRY(resolve_name(name, type));
	for (unsigned i = 0; i < name.pointers; i++)
		*type = c_type_pointer_to(*type);
	return NULL;
}
