#include "input/boot_image.h"

#include "base/banner.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "boot/container.h"
#include "input/lzop.h"

enum {
	KERNEL_LIMIT = 1 << 30,
	MAX_CONTAINERS = 2 /* a UKI around a bzImage or a zboot image */
};

static struct bytes bytes_of(const struct input_file *file)
{
	return (struct bytes){ file->source.memory, file->source.memory ? file->source.size : 0 };
}

static bool is_compressed(struct bytes start)
{
	enum content content = content_of(start);

	return content == CONTENT_COMPRESSED || content == CONTENT_WRAPPED || is_lzop(start);
}

static struct error *decompress_payload(struct input_file *file, struct boot_payload payload)
{
	AUTO_FREE uint8_t *plain = NULL;
	size_t size = 0;

	if (is_lzop(payload.bytes)) {
		TRY(lzop_decode(payload.bytes, KERNEL_LIMIT, &plain, &size));
		return input_adopt(TAKE(plain), size, file);
	}
	if (payload.flat.format)
		return input_narrow_to_any(file, payload.bytes, payload.plain_size);
	return input_narrow(file, payload.bytes, payload.plain_size);
}

/* Sets `flat` if the container describes a kernel that has no headers. */
static struct error *remove_container(struct input_file *file, struct flat_header *flat)
{
	struct boot_payload payload;

	TRY(boot_payload(bytes_of(file), is_compressed, &payload));
	*flat = payload.flat;
	if (!flat->format && !is_lzop(payload.bytes) && content_of(payload.bytes) == CONTENT_OTHER)
		return error_new("the kernel in this boot image is encrypted, or compressed in an "
		                 "unknown way");
	if (payload.plain_size > KERNEL_LIMIT)
		return error_new("it unpacks to more than the limit of %d MiB", KERNEL_LIMIT >> 20);
	TRY(decompress_payload(file, payload));
	if (!flat->format && file->content != CONTENT_ELF && file->content != CONTENT_BOOT_IMAGE)
		return error_new("a boot image that holds no Linux kernel");
	if (payload.plain_size && payload.plain_size != file->source.size)
		return error_new("corrupt bzImage: its kernel does not have its stated size");
	return NULL;
}

/* Takes ownership of `cause`, which may be NULL. */
static struct error *without_symbols(const char *release, struct error *cause)
{
	CLEANUP(arena_free) struct arena arena = { 0 };

	return error_hint(error_wrap(cause, "a stripped boot image%s%s", release ? " of " : "",
	                             release ?: ""),
	                  "add its debug package: %s", debug_package_name(&arena, "", release));
}

struct error *boot_image_open(struct input_file *file, struct elf_image **elf)
{
	CLEANUP(arena_free) struct arena arena = { 0 };
	struct flat_header flat = { 0 };

	for (unsigned depth = 0; !flat.format && !is_flat_image(bytes_of(file)); depth++) {
		if (depth == MAX_CONTAINERS)
			return error_new("boot images nest deeper than the limit of %d",
			                 MAX_CONTAINERS);
		TRY(remove_container(file, &flat));
		if (file->content == CONTENT_ELF)
			return elf_image_open(file->source, elf);
	}
	if (!flat.format)
		TRY(read_flat_header(bytes_of(file), &flat));

	struct error *error = boot_open_flat_image(&flat, file->memory, file->source.size, elf);
	return error ? without_symbols(boot_image_release(&arena, file), error) : NULL;
}

struct error *load_kallsyms(struct elf_image *elf)
{
	struct identity identity = { 0 };
	enum elf_role role;

	if (elf_has_symbols(elf))
		return NULL;

	struct error *error = boot_load_kallsyms(elf);
	if (!error)
		return NULL;
	error_free(elf_identify(elf, "", &role, &identity));
	return without_symbols(identity.release, error);
}

const char *boot_image_release(struct arena *arena, const struct input_file *file)
{
	const char *banner = find_banner(arena, bytes_of(file));

	return banner ? banner_release(arena, banner) : header_release(arena, bytes_of(file));
}
