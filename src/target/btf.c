/* target/btf.h: BTF as it is stored. */
#include "target/btf.h"

#include "base/str.h"
#include "facts/table_pack.h"
#include "target/target_state.h"

static const struct btf_header *stored_header(struct image *image)
{
	return image && image_has(image, FACT_BTF) ? image_chunk(image, CHUNK_BTF_HEADER, 0) : NULL;
}

static const char *own_string(struct image *image, uint32_t offset)
{
	const struct btf_string_page *page = image_chunk(image, CHUNK_BTF_STRINGS, offset);

	if (!page || offset - page->first >= page->bytes.size)
		return NULL;

	const char *string = (const char *)page->bytes.data + (offset - page->first);
	return offset == page->first || !string[-1] ? string : NULL;
}

/* Two builds can share a release, and then a module may be taken for the other one's. */
static bool is_base_of(struct image *kernel, const struct btf_header *header,
                       const struct btf_base *implied)
{
	if (header->strings_size != implied->strings_size ||
	    header->type_count < implied->least_types || header->type_count > implied->most_types)
		return false;
	for (size_t i = 0; i < BTF_SAMPLED_NAMES; i++)
		if (!own_string(kernel, implied->names[i]))
			return false;
	return true;
}

static enum btf_status find_status(struct image *image)
{
	struct btf_state *state = &image->state->btf;
	const struct btf_header *header = stored_header(image);

	if (!header)
		return image->identity.ranks[PART_BTF] == BTF_KNOWN_ABSENT ? BTF_NONE
		                                                           : BTF_NOT_CACHED;
	if (header->is_split) {
		struct image *kernel = target_kernel(image->target);
		const struct btf_header *base = stored_header(kernel);

		if (!base || base->is_split)
			return BTF_LACKS_BASE;
		if (!is_base_of(kernel, base, &header->base))
			return BTF_OF_OTHER_BASE;
		state->base_types = base->type_count;
		state->base_strings = base->strings_size;
	}
	state->header = header;
	return BTF_USABLE;
}

enum btf_status image_btf_status(struct image *image)
{
	if (!image->identity.ranks[PART_BTF])
		return BTF_NOT_CACHED;
	if (image->state->btf.status == BTF_NOT_CACHED)
		image->state->btf.status = find_status(image);
	return image->state->btf.status;
}

const struct btf_header *image_btf_header(struct image *image)
{
	return image && image_btf_status(image) == BTF_USABLE ? image->state->btf.header : NULL;
}

bool btf_is_from_clang(struct image *image)
{
	const struct btf_header *header = image_btf_header(image);
	const struct image *kernel = target_kernel(image->target);

	return (header && header->is_from_clang) ||
	       (kernel && kernel->identity.banner &&
	        strstr(kernel->identity.banner, "clang version"));
}

uint32_t btf_first_number(struct image *image)
{
	return image_btf_header(image) ? image->state->btf.base_types + 1 : 1;
}

const struct btf_type *btf_type_at(struct image *image, uint32_t number)
{
	static const struct btf_type nothing = { .kind = BTF_OTHER };

	if (!number || !image_btf_header(image))
		return &nothing;
	if (number < btf_first_number(image))
		return btf_type_at(target_kernel(image->target), number);

	uint32_t index = number - btf_first_number(image);
	const struct btf_type_page *page = image_chunk(image, CHUNK_BTF_TYPES, index);
	return page && index - page->first < page->types.count
	               ? &page->types.items[index - page->first]
	               : &nothing;
}

const char *btf_string_at(struct image *image, uint32_t offset)
{
	if (!offset)
		return "";
	if (!image_btf_header(image))
		return NULL;

	uint32_t first = image->state->btf.base_strings;
	return offset < first ? own_string(target_kernel(image->target), offset)
	                      : own_string(image, offset - first);
}

static bool is_string(struct image *image, uint32_t offset, const char *string)
{
	return streq(btf_string_at(image, offset) ?: "", string);
}

struct name_search {
	struct image *image;
	enum btf_kind kind;
	const char *name;
	bool is_enumerator;
	u32_vec found;
};

static bool is_wanted(const struct name_search *search, const struct btf_type *type)
{
	if (type->kind != search->kind)
		return false;
	if (!search->is_enumerator)
		return is_string(search->image, type->name, search->name);
	vec_for_each(member, &type->members)
		if (is_string(search->image, member->name, search->name))
			return true;
	return false;
}

static void search_key(struct name_search *search, uint64_t key)
{
	struct image *image = search->image;
	table rows = image_rows_with_key(image, CHUNK_BTF_NAMES, key);

	vec_for_each(row, &rows) {
		uint32_t number = btf_first_number(image) + (uint32_t)row->first;

		if ((row == rows.items || row[-1].first != row->first) &&
		    is_wanted(search, btf_type_at(image, number)))
			vec_push_in(target_arena(image->target), &search->found, number);
	}
}

static u32_vec run_search(struct name_search search)
{
	const struct btf_header *header = image_btf_header(search.image);

	if (header && *search.name)
		search_key(&search, btf_name_key(search.name));
	/* A string is either the module's own or its kernel's. */
	if (header && *search.name && header->is_split && !search.found.count)
		search_key(&search, BTF_NAME_IN_BASE);
	return search.found;
}

u32_vec btf_find(struct image *image, enum btf_kind kind, const char *name)
{
	return run_search((struct name_search){ .image = image, .kind = kind, .name = name });
}

u32_vec btf_find_enums_with(struct image *image, const char *enumerator)
{
	return run_search(
		(struct name_search){ image, BTF_ENUM, enumerator, .is_enumerator = true });
}

const struct syscall_metadata *image_syscall_metadata(struct image *image, const char *name)
{
	const syscall_metadata_vec *all =
		image_btf_header(image) ? image_chunk(image, CHUNK_BTF_SYSCALLS, 0) : NULL;
	const struct syscall_metadata *found = NULL;

	for (size_t i = 0; all && i < all->count; i++) {
		if (!streq(all->items[i].name, name))
			continue;
		if (found)
			return NULL;
		found = &all->items[i];
	}
	return found;
}
