#include "facts/clone_suffix.h"

#include "base/str.h"

bool has_clone_suffix(const char *name, const char *suffix)
{
	size_t length = strlen(suffix);

	for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.'))
		if (starts_with(dot + 1, suffix) && (dot[length + 1] == '.' || !dot[length + 1]))
			return true;
	return false;
}

enum symbol_role symbol_role(const char *name)
{
	if (starts_with(name, "__pfx_") || starts_with(name, "__cfi_"))
		return ROLE_PADDING;
	if (!name[source_name_length(name)])
		return ROLE_PLAIN;
	if (has_clone_suffix(name, "cold"))
		return ROLE_COLD;
	return has_clone_suffix(name, "part") ? ROLE_SPLIT : ROLE_CLONE;
}

/* A C identifier cannot contain a dot, so the compiler added everything after the first one. */
size_t source_name_length(const char *name)
{
	return name[0] == '.' ? strlen(name) : strcspn(name, ".");
}

const char *source_name(const char *name, struct arena *arena)
{
	size_t length = source_name_length(name);

	return name[length] ? arena_strndup(arena, name, length) : name;
}

/* Whether `suffixes` is `prefix` and a number, with no further suffix after it. */
static bool is_only_suffix(const char *suffixes, const char *prefix)
{
	return starts_with(suffixes, prefix) && !strchr(suffixes + strlen(prefix), '.');
}

bool clone_may_change_parameters(const char *name)
{
	const char *suffixes = strchr(name, '.');

	return suffixes && !is_only_suffix(suffixes, ".llvm.") &&
	       !is_only_suffix(suffixes, ".lto_priv.") && !streq(suffixes, ".localalias");
}

bool clone_may_drop_result(const char *name)
{
	return has_clone_suffix(name, "isra") || has_clone_suffix(name, "part");
}
