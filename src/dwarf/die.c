#include "dwarf/die.h"

static const uint8_t *unit_end(const struct dwarf_unit *unit)
{
	return unit->bytes.data + unit->bytes.size;
}

static struct reader unit_reader(const struct dwarf_unit *unit, const uint8_t *at)
{
	return (struct reader){ .next = at,
		                .end = unit_end(unit),
		                .big_endian = unit->file->big_endian };
}

/* Moves to the unit's end, which stops every walk in progress. */
static bool fail_at(struct die *die, const char *problem)
{
	die->end = unit_end(die->unit);
	return dwarf_fail(die->unit->dwarf, problem);
}

bool die_step_slowly(struct die *die, const uint8_t *at)
{
	const abbrev_table *abbrevs = &die->unit->abbrevs;
	struct reader in = unit_reader(die->unit, at);
	uint64_t code = read_varint(&in);
	struct bytes unused;

	/* Some producers leave out the terminators at a unit's end. */
	if (code == 0) {
		die->end = in.next;
		return false;
	}
	if (code >= abbrevs->count || !abbrevs->items[code].tag)
		return fail_at(die, "a DIE has an unknown abbreviation");

	const struct abbrev *abbrev = die->abbrev = &abbrevs->items[code];
	for (size_t i = 0; i < abbrev->segment_count; i++) {
		die->segments[i] = in.next;
		read_bytes(&in, abbrev->segments[i].fixed_size);
		read_form(&in, abbrev->segments[i].form, &unused);
	}
	die->segments[abbrev->segment_count] = in.next;
	read_bytes(&in, abbrev->tail_size);
	die->end = in.next;
	return !in.failed || fail_at(die, "a DIE runs past its unit's end");
}

/* Where DW_AT_sibling says that the DIE's children end, or NULL. */
static const uint8_t *stated_sibling(const struct die *die)
{
	const struct bytes *unit = &die->unit->bytes;

	if (die_class(die, AT_SIBLING) != FORM_UNIT_REFERENCE)
		return NULL;

	uint64_t offset = die_number(die, AT_SIBLING);
	return offset <= unit->size && unit->data + offset >= die->end ? unit->data + offset : NULL;
}

const uint8_t *die_skip_children(const struct die *die)
{
	const uint8_t *at = stated_sibling(die);
	struct die inner;

	if (at)
		return at;
	inner.unit = die->unit;
	at = die->end;
	for (size_t depth = 1; depth && at < unit_end(die->unit); at = inner.end) {
		if (!die_step(&inner, at))
			depth--;
		else if (inner.abbrev->has_children)
			depth++;
	}
	return dwarf_spend(die->unit->dwarf, (size_t)(at - die->end) / 8) ? at
	                                                                  : unit_end(die->unit);
}

bool die_at(struct dwarf_unit *near, die_ref ref, struct die *die)
{
	struct dwarf_unit *unit = near;

	if (unlikely(ref - unit->start >= unit->bytes.size)) {
		unit = dwarf_unit_of(near->dwarf, ref);
		if (!unit)
			return false;
	}
	die->unit = unit;
	if (likely(ref >= unit->root && ref - unit->start < unit->bytes.size &&
	           die_step(die, unit->bytes.data + (ref - unit->start))))
		return true;
	dwarf_fail(near->dwarf, "a reference does not point at a DIE");
	return false;
}

static uint64_t decode(const struct die *die, const struct attribute *attribute,
                       struct bytes *bytes)
{
	struct reader in =
		unit_reader(die->unit, die->segments[attribute->segment] + attribute->offset);

	return read_form(&in, attribute->form, bytes) | attribute->implied;
}

uint64_t die_decode_number(const struct die *die, const struct attribute *attribute)
{
	struct bytes unused;

	return decode(die, attribute, &unused);
}

struct bytes die_block(const struct die *die, enum attribute_name name)
{
	struct bytes block = { 0 };

	if (die_class(die, name) == FORM_BLOCK)
		decode(die, die_attribute(die, name), &block);
	return block;
}
