/* query/btf_functions.h: a system call's parameters, from BTF or from its metadata's C source. */

#include "base/str.h"
#include "query/btf_functions.h"
#include "query/type_name.h"
#include "target/btf.h"

struct type_parser {
	struct image *image;
	struct arena *arena;
	const char *next;
};

/* With clang, __user expands to an attribute. */
static void skip_parentheses(struct type_parser *parser)
{
	for (int depth = 0; *parser->next == '(' || (depth && *parser->next); parser->next++)
		depth += (*parser->next == '(') - (*parser->next == ')');
}

/* A word or one other character; NULL at the end. */
static const char *next_token(struct type_parser *parser)
{
	for (;;) {
		const char *start = parser->next + strspn(parser->next, " "), *end = start;

		if (!*start)
			return NULL;
		while (is_identifier_char(*end))
			end++;
		parser->next = end + (end == start);

		const char *token =
			arena_strndup(parser->arena, start, (size_t)(parser->next - start));
		if (!streq(token, "__attribute__"))
			return token;
		skip_parentheses(parser);
	}
}

static type_id derived(struct image *image, enum type_kind kind, type_id target)
{
	uint64_t size = kind == TYPE_POINTER ? image->arch->pointer_size : 0;

	return target_make_type(
		image->target,
		&(struct type){ .kind = kind, .name = "", .size = size, .target = target });
}

/* A declaration then reads the same as by DWARF. */
static const char *gcc_spelling(const char *name)
{
	static const char *const spellings[][2] = {
		{ "short", "short int" },
		{ "unsigned short", "short unsigned int" },
		{ "long", "long int" },
		{ "unsigned long", "long unsigned int" },
		{ "long long", "long long int" },
		{ "unsigned long long", "long long unsigned int" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++)
		if (streq(spellings[i][0], name))
			return spellings[i][1];
	return name;
}

/* Whether plain char is signed depends on the kernel, so the BTF comes first. */
static type_id base_type(struct image *image, const string_vec *words)
{
	static const char *const keywords[] = { "struct", "union", "enum" };
	struct type made = { .kind = TYPE_FOREIGN, .name = words->count ? *vec_last(words) : "?" };
	struct type_name name;

	for (size_t i = 0; words->count == 2 && i < ARRAY_SIZE(keywords); i++)
		if (streq(words->items[0], keywords[i]))
			return target_make_type(image->target,
			                        &(struct type){ .kind = TYPE_TAG,
			                                        .tagged = TYPE_STRUCT + i,
			                                        .name = made.name });
	if (type_name_from_words(words, &name)) {
		u32_vec found = btf_find(image, BTF_TYPEDEF, name.name);

		if (!found.count)
			found = btf_find(image, BTF_INT, gcc_spelling(name.name));
		if (found.count == 1)
			return btf_type_id(image, found.items[0]);
		if (type_name_scalar(name))
			made = *type_name_scalar(name);
	}
	return made.kind == TYPE_VOID ? VOID_TYPE : target_make_type(image->target, &made);
}

/* SYSCALL_DEFINE takes only types that a name can follow: words, and then `*` and qualifiers. */
static type_id parse_type(struct image *image, const char *text, struct arena *arena)
{
	struct type_parser parser = { image, arena, text };
	string_vec words = { 0 };
	bool is_const = false;
	const char *token;

	while ((token = next_token(&parser)) && !streq(token, "*")) {
		if (streq(token, "const"))
			is_const = true;
		else
			vec_push_in(arena, &words, token);
	}

	type_id type = base_type(image, &words);
	if (is_const)
		type = derived(image, TYPE_CONST, type);
	for (; token; token = next_token(&parser))
		if (streq(token, "*") || streq(token, "const"))
			type = derived(image, *token == '*' ? TYPE_POINTER : TYPE_CONST, type);
	return type;
}

static const struct scope *metadata_scope(struct image *image, const struct syscall_metadata *call)
{
	struct arena *arena = target_arena(image->target);
	struct scope *scope = arena_new(arena, struct scope);

	scope->parent = NO_PARENT;
	for (size_t i = 0; i < call->count; i++)
		vec_push_in(arena, &scope->variables,
		            { .name = call->names[i],
		              .type = parse_type(image, call->types[i], arena),
		              .is_parameter = true });
	return scope;
}

const struct scope *btf_syscall_prototype(struct image *image, const char *function)
{
	if (!image_relies_on_btf(image))
		return NULL;

	const struct syscall_metadata *call =
		starts_with(function, "__do_sys_")
			? image_syscall_metadata(image, function + strlen("__do_sys_"))
			: NULL;
	if (call)
		return metadata_scope(image, call);

	u32_vec found = btf_find(image, BTF_FUNC, function);
	return found.count == 1 ? btf_function_scope(image, found.items[0]) : NULL;
}
