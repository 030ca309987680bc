#include "index/btf/trim.h"

#include "base/map.h"

enum {
	SHORTEST_BLANKED = 8
};

/*
 * A module shares every string that its kernel has, whatever it names there. Only a name such as
 * TCP_ESTABLISHED is safe to take for an enumerator in every module too.
 */
static void blank_if_constant(char *name)
{
	size_t length = strlen(name);

	if (length >= SHORTEST_BLANKED && strchr(name, '_') &&
	    !strpbrk(name, "abcdefghijklmnopqrstuvwxyz"))
		memset(name, '?', length);
}

/* An enum without a name cannot be found in the DWARF, so it stays whole if anything has it. */
static bool *find_used_types(const struct btf_file *file, struct arena *arena)
{
	bool *is_used = arena_array(arena, bool, file->types.count + 1);

	vec_for_each(type, &file->types) {
		is_used[type->type] = true;
		vec_for_each(member, &type->members)
			is_used[member->type] = true;
	}
	return is_used;
}

static void drop_enumerators(struct btf_file *file, struct arena *arena)
{
	const bool *is_used = find_used_types(file, arena);
	const char *whole = (const char *)file->strings.data;
	char *strings = arena_copy(arena, whole, file->strings.size);

	for (size_t i = 0; i < file->types.count; i++) {
		struct btf_type *type = &file->types.items[i];

		if (type->kind != BTF_ENUM || (!type->name && is_used[i + 1]))
			continue;
		vec_for_each(member, &type->members)
			blank_if_constant(strings + member->name);
		type->members.count = 0;
	}
	/* Restores the names that something else has too. */
	vec_for_each(type, &file->types) {
		if (strings[type->name] == '?')
			memcpy(strings + type->name, whole + type->name,
			       strlen(whole + type->name));
		vec_for_each(member, &type->members)
			if (strings[member->name] == '?')
				memcpy(strings + member->name, whole + member->name,
				       strlen(whole + member->name));
	}
	file->strings.data = (const uint8_t *)strings;
}

/* Where several types have one name, only the BTF tells which of them a number means. */
static void declare_tags(struct btf_file *file)
{
	CLEANUP(map_free) struct map counts = { 0 };

	vec_for_each(type, &file->types)
		if (btf_defines_tag(type))
			map_slot(&counts, type->name)->number++;
	vec_for_each(type, &file->types)
		if (btf_defines_tag(type) && map_get(&counts, type->name).number == 1)
			*type = btf_declaration_of(type);
}

void trim_btf(struct btf_file *file, struct arena *arena)
{
	drop_enumerators(file, arena);
	declare_tags(file);
}
