#include "query/symbolize.h"

#include "query/sections.h"
#include "target/debug.h"
#include "target/symbols.h"

const struct body *body_holding(struct image *image, place_t place)
{
	const struct body *body = image_body_at(image, place);

	if (body)
		return body;

	struct symbol_group group = image_symbols_at(image, place);
	body = group.count ? body_starting_at(image, group.symbols->place) : NULL;
	return body && place < body->instances.items[0].entry ? body : NULL;
}

struct site site_at(struct image *image, place_t place)
{
	struct site site = { .at.image = image,
		             .at.place = place,
		             .body = body_holding(image, place) };
	struct line_row row;

	if (site.body) {
		if (!instance_holds(site.body->instances.items, place))
			place = site.body->instances.items[0].entry;
		site.instance = innermost_instance(site.body, place);
		site.function = site_function(&site)->name;
	} else {
		site.function = symbol_offset_at(image, place).symbol;
	}
	/* A function's last row also covers the padding after it, which must not get its line. */
	if (image_line_at(image, place, &row) && (site.body || !image_body_at(image, row.place))) {
		site.view = row.view;
		site.file = file_path(image, row.file);
		site.line = row.line;
	}
	return site;
}

void inline_stack(const struct site *site, frame_vec *frames)
{
	frames->count = 0;
	vec_push(frames, { site->function, site->file, site->line });
	for (uint32_t index = site->body ? site->instance : 0; index;) {
		const struct instance *callee = &site->body->instances.items[index];

		vec_push(frames,
		         { instance_function(site->at.image, site->body, callee->parent)->name,
		           file_path(site->at.image, callee->call_file), callee->call_line });
		index = callee->parent;
	}
}

void entered_functions(const struct site *site, frame_vec *frames)
{
	frames->count = 0;
	if (!site->body)
		return;
	vec_for_each(callee, &site->body->instances)
		if (callee->parent != NO_PARENT && callee->entry == site->at.place &&
		    !instance_holds(callee, site->at.place))
			vec_push(frames, { image_function(site->at.image, callee->function)->name,
			                   file_path(site->at.image, callee->call_file),
			                   callee->call_line });
}

struct symbol_offset symbol_offset_at(struct image *image, place_t place)
{
	struct symbol_group group = image_kallsyms_at(image, place);

	if (!group.count)
		group = image_symbols_at(image, place);
	if (group.count)
		return (struct symbol_offset){ group.symbols->name,
			                       (uint32_t)(place - group.symbols->place),
			                       (uint32_t)(group.end - group.symbols->place) };

	const struct section *section = section_at(image, place);
	return (struct symbol_offset){ section ? section->name : "?", place_offset(place),
		                       section ? (uint32_t)section->size : 0 };
}

place_t place_plus(struct image *image, place_t start, uint64_t offset)
{
	const struct section *section = section_at(image, start);
	uint64_t address;

	if (!section)
		return NOWHERE;
	if (offset <= UINT32_MAX && place_offset(start) + offset < MIN(section->size, UINT32_MAX))
		return start + offset;
	if (is_module(image) ||
	    __builtin_add_overflow(place_address(image, start), offset, &address))
		return NOWHERE;
	return place_at_address(image_sections(image), address);
}
