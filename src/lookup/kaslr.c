#include "lookup/kaslr.h"

#include "query/locate.h"
#include "query/sections.h"
#include "query/symbolize.h"

enum {
	/* x86-64 moves by multiples of 2 MB, but arm64's EFI stub aligns only to SEGMENT_ALIGN. */
	KERNEL_ALIGNMENT = 64 << 10,
	MODULE_ALIGNMENT = 4 << 10,
};

/* The loader puts a module's first section of code at the start of a page. 0 if it is unknown. */
static uint64_t load_alignment(struct image_place at)
{
	const section_vec *sections = image_sections(at.image);

	if (!is_module(at.image))
		return KERNEL_ALIGNMENT;
	vec_for_each(section, sections)
		if (is_core_text(section))
			return section == section_of(sections, at.place) ? MODULE_ALIGNMENT : 0;
	return 0;
}

/* If it fits, also sets how far the symbol's image was moved, and whether that is vmlinux. */
static enum address_fit fit(struct target *target, const struct log_ref *ref,
                            struct symbol_ref *completed, uint64_t *moved, bool *is_in_vmlinux)
{
	struct symbol_ref symbol = ref->ref;
	AUTO_VEC image_place_vec starts = { 0 };
	enum address_fit result = FIT_UNKNOWN;

	symbol.offset = 0;
	error_free(locate_symbol_ref(target, NULL, &symbol, &starts));
	vec_for_each(start, &starts) {
		uint64_t alignment = load_alignment(*start);
		uint64_t distance = ref->address - place_address(start->image, start->place);
		uint32_t size = symbol_offset_at(start->image, start->place).size;

		if (size >= alignment)
			return FIT_UNKNOWN;

		uint64_t offset = distance % alignment;
		if (ref->lacks_offset ? offset <= size : offset == ref->ref.offset) {
			completed->offset = offset;
			completed->size = size;
			*moved = distance - offset;
			*is_in_vmlinux = !is_module(start->image);
			return FIT_YES;
		}
		result = is_module(start->image) ? FIT_UNKNOWN : FIT_NO;
	}
	return result;
}

enum address_fit fit_address(struct target *target, const struct log_ref *ref,
                             struct symbol_ref *completed)
{
	struct symbol_ref unused;
	bool is_in_vmlinux;
	uint64_t moved;

	return fit(target, ref, ref->lacks_offset ? completed : &unused, &moved, &is_in_vmlinux);
}

bool find_kernel_offset(struct target *target, const struct kernel_log *log,
                        const struct log_report *report, uint64_t *offset)
{
	*offset = report->kernel_offset;
	if (report->has_kernel_offset)
		return true;
	for (size_t i = report->first; i < report->end; i++) {
		const struct log_ref *ref = &log->refs.items[i];
		struct symbol_ref unused;
		bool is_in_vmlinux;

		if (ref->address && ref->ref.symbol &&
		    fit(target, ref, &unused, offset, &is_in_vmlinux) == FIT_YES && is_in_vmlinux)
			return true;
	}
	*offset = 0;
	return false;
}
