#include "output/carry.h"

#include "base/hash.h"
#include "base/str.h"

static bool is_one_word(const char *text)
{
	return !text || !strpbrk(text, " #\xa0");
}

bool site_is_plain(const struct planned_site *site)
{
	for (const char *next = site->definition; *next; next++)
		if ((unsigned char)*next < ' ' || *next == '\x7f')
			return false;
	vec_for_each(argument, &site->arguments)
		if (!is_one_word(argument->fetch))
			return false;
	return is_one_word(site->anchor.module) && is_one_word(site->anchor.symbol);
}

/* The image in which the kernel finds a fetch's @SYM, or NULL. */
static struct image *data_owner(struct target *target, const char *fetch, struct arena *arena)
{
	const char *at = fetch && fetch[0] != '\\' ? strchr(fetch, '@') : NULL;

	if (!at)
		return NULL;

	const char *name = arena_strndup(arena, at + 1, strcspn(at + 1, "+-):"));
	symbol_hit_vec hits = target_symbols(target, NULL, MATCH_EXACT, name);
	vec_for_each(hit, &hits)
		if (hit->symbol.in_kallsyms)
			return hit->image;
	return NULL;
}

static void add_module(image_vec *modules, struct image *image, struct arena *arena)
{
	if (!image || !is_module(image))
		return;
	vec_for_each(known, modules)
		if (*known == image)
			return;
	vec_push_in(arena, modules, image);
}

image_vec site_modules(struct target *target, const struct planned_site *site, struct arena *arena)
{
	image_vec modules = { 0 };

	add_module(&modules, site->site.at.image, arena);
	vec_for_each(argument, &site->arguments)
		add_module(&modules, data_owner(target, argument->fetch, arena), arena);
	return modules;
}

void append_ascii(struct buffer *out, const char *text)
{
	for (const uint8_t *next = (const uint8_t *)text; *next; next++) {
		if (*next >= ' ' && *next <= '~')
			buffer_put_u8(out, *next);
		else
			buffer_printf(out, "\\x%02x", *next);
	}
}

const char *hashed_event_name(struct arena *arena, const char *name, const char *salt, size_t limit)
{
	uint32_t hash = (uint32_t)hash_bytes(name, strlen(name), hash_string(salt));

	return arena_printf(arena, "%.*s_%08x", (int)(limit - strlen("_01234567")), name, hash);
}
