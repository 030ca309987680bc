#include "dwarf/lists.h"

#include <dwarf.h>

static struct reader open_list(const struct die *die, enum attribute_name name,
                               struct bytes section, uint64_t base)
{
	const struct dwarf_unit *unit = die->unit;
	uint64_t offset = die_number(die, name);

	if (die_class(die, name) == FORM_LIST_INDEX) {
		uint8_t size = unit->format.offset_size;
		struct reader table = dwarf_reader_at(unit->file, section, base + offset * size);
		offset = base + read_fixed(&table, size);
		if (table.failed)
			return table;
	}
	return dwarf_reader_at(unit->file, section, offset);
}

void list_ranges(const struct die *die, struct dwarf_list *list)
{
	struct dwarf_unit *unit = die->unit;
	const struct dwarf_file *file = unit->file;

	*list = (struct dwarf_list){ .unit = unit, .base = unit->base_address };
	if (die_has(die, AT_RANGES)) {
		list->in = open_list(die, AT_RANGES,
		                     unit->format.version >= 5 ? file->rnglists : file->ranges,
		                     unit->rnglists_base);
	} else if (die_has(die, AT_LOW_PC) && die_has(die, AT_HIGH_PC)) {
		list->is_single = true;
		list->base = die_address(die, AT_LOW_PC);
		list->length = die_address(die, AT_HIGH_PC);
		if (die_class(die, AT_HIGH_PC) != FORM_CONSTANT)
			list->length -= list->base;
	}
}

void list_locations(const struct die *die, struct dwarf_list *list)
{
	struct dwarf_unit *unit = die->unit;
	struct bytes section = unit->format.version >= 5 ? unit->file->loclists : unit->file->loc;

	*list = (struct dwarf_list){ .unit = unit,
		                     .base = unit->base_address,
		                     .of_locations = true };
	list->in = open_list(die, AT_LOCATION, section, unit->loclists_base);
	if (die_has(die, AT_LOCVIEWS))
		list->views = dwarf_reader_at(unit->file, section, die_number(die, AT_LOCVIEWS));
}

enum step {
	STEP_END,
	STEP_ENTRY,
	STEP_AGAIN
};

static uint64_t read_address(struct dwarf_list *list)
{
	return likely(list->unit->format.address_size == 8) ? read_fixed(&list->in, 8)
	                                                    : read_fixed(&list->in, 4);
}

static enum step step_dwarf4(struct dwarf_list *list, struct list_entry *entry)
{
	uint64_t start = read_address(list);
	uint64_t end = read_address(list);

	if (start == 0 && end == 0)
		return STEP_END;
	if (start == (list->unit->format.address_size == 8 ? UINT64_MAX : UINT32_MAX)) {
		list->base = end;
		return STEP_AGAIN;
	}
	entry->start = list->base + start;
	entry->end = list->base + end;
	if (list->of_locations)
		entry->expression = read_bytes(&list->in, read_fixed(&list->in, 2));
	return STEP_ENTRY;
}

static enum step step_dwarf5(struct dwarf_list *list, struct list_entry *entry)
{
	struct reader *in = &list->in;
	unsigned kind = read_u8(in);

	/* DW_RLE_* are the same as DW_LLE_*, except that there is no default location. */
	if (!list->of_locations && kind >= DW_RLE_base_address)
		kind += DW_LLE_base_address - DW_RLE_base_address;
	switch (kind) {
	case DW_LLE_offset_pair:
		entry->start = list->base + read_varint(in);
		entry->end = list->base + read_varint(in);
		break;
	case DW_LLE_start_length:
		entry->start = read_address(list);
		entry->end = entry->start + read_varint(in);
		break;
	case DW_LLE_start_end:
		entry->start = read_address(list);
		entry->end = read_address(list);
		break;
	case DW_LLE_startx_length:
		entry->start = unit_address(list->unit, read_varint(in));
		entry->end = entry->start + read_varint(in);
		break;
	case DW_LLE_startx_endx:
		entry->start = unit_address(list->unit, read_varint(in));
		entry->end = unit_address(list->unit, read_varint(in));
		break;
	case DW_LLE_base_address:
		list->base = read_address(list);
		return STEP_AGAIN;
	case DW_LLE_base_addressx:
		list->base = unit_address(list->unit, read_varint(in));
		return STEP_AGAIN;
	case DW_LLE_default_location:
		read_bytes(in, read_varint(in));
		return STEP_AGAIN;
	case DW_LLE_GNU_view_pair:
		entry->start_view = read_varint(in);
		entry->end_view = read_varint(in);
		return STEP_AGAIN;
	default:
		return STEP_END;
	}
	if (list->of_locations)
		entry->expression = read_bytes(in, read_varint(in));
	return STEP_ENTRY;
}

bool list_next(struct dwarf_list *list, struct list_entry *entry)
{
	enum step step = STEP_AGAIN;

	*entry = (struct list_entry){ .start = list->base, .end = list->base + list->length };
	if (!list->in.next) {
		bool had_one = list->is_single;
		list->is_single = false;
		return had_one;
	}
	while (step == STEP_AGAIN) {
		step = list->unit->format.version >= 5 ? step_dwarf5(list, entry)
		                                       : step_dwarf4(list, entry);
		if (list->in.failed ||
		    !dwarf_spend(list->unit->dwarf, 1 + entry->expression.size / 8))
			return false;
	}
	if (step == STEP_ENTRY && list->views.next) {
		entry->start_view = read_varint(&list->views);
		entry->end_view = read_varint(&list->views);
	}
	return step == STEP_ENTRY;
}
