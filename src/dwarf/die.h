/* Debugging information entries: stepping through them, and reading their attributes. */
#pragma once

#include "dwarf/unit.h"

/* How deep DIEs, and types, may nest. Kernels reach about 40. */
#define MAX_NESTING 512

struct die {
	struct dwarf_unit *unit;
	const struct abbrev *abbrev;
	const uint8_t *start;
	const uint8_t *end; /* of its attributes */
	/*
	 * The end of its children, once a walk through them has found it, so that they are not
	 * walked twice. Else NULL.
	 */
	const uint8_t *subtree_end;
	const uint8_t *segments[MAX_SEGMENTS + 1];
};

/* The slow paths of the inline functions below. */
bool die_step_slowly(struct die *die, const uint8_t *at);
const uint8_t *die_skip_children(const struct die *die);
uint64_t die_decode_number(const struct die *die, const struct attribute *attribute);

/* Reads the DIE at `at`. False at a null entry, which sets `end`, or if it is corrupt. */
static inline bool die_step(struct die *die, const uint8_t *at)
{
	const struct dwarf_unit *unit = die->unit;
	size_t left = (size_t)(unit->bytes.data + unit->bytes.size - at);

	die->start = at;
	die->subtree_end = NULL;
	if (likely(left && *at < 0x80 && *at < unit->abbrevs.count)) {
		const struct abbrev *abbrev = &unit->abbrevs.items[*at];
		if (likely(abbrev->tag && !abbrev->segment_count && abbrev->tail_size < left)) {
			die->abbrev = abbrev;
			die->segments[0] = at + 1;
			die->end = at + 1 + abbrev->tail_size;
			return true;
		}
	}
	return die_step_slowly(die, at);
}

/* Reads a DIE of this unit or any other. False if it is corrupt. */
bool die_at(struct dwarf_unit *near, die_ref ref, struct die *die);

static inline unsigned die_tag(const struct die *die)
{
	return die->abbrev->tag;
}

static inline die_ref die_ref_of(const struct die *die)
{
	return die->unit->start + (uint64_t)(die->start - die->unit->bytes.data);
}

static inline bool die_step_child(struct die *parent, struct die *child, const uint8_t *at)
{
	if (likely(die_step(child, at)))
		return true;
	parent->subtree_end = child->end;
	return false;
}

static inline bool die_first_child(struct die *parent, struct die *child)
{
	child->unit = parent->unit;
	return parent->abbrev->has_children && die_step_child(parent, child, parent->end);
}

static inline bool die_next_child(struct die *parent, struct die *child)
{
	const uint8_t *next = !child->abbrev->has_children ? child->end
	                      : child->subtree_end         ? child->subtree_end
	                                                   : die_skip_children(child);

	return die_step_child(parent, child, next);
}

/* `child` is a struct die of the caller's. */
#define die_for_each_child(child, parent)                        \
	for (bool more_ = die_first_child(parent, child); more_; \
	     more_ = die_next_child(parent, child))

static inline const struct attribute *die_attribute(const struct die *die, enum attribute_name name)
{
	return &die->abbrev->attributes[die->abbrev->attribute_of[name]];
}

static inline bool die_has(const struct die *die, enum attribute_name name)
{
	return die->abbrev->attribute_of[name] != 0;
}

static inline enum form_class die_class(const struct die *die, enum attribute_name name)
{
	return die_attribute(die, name)->form.class;
}

static inline uint64_t attribute_number(const struct die *die, const struct attribute *attribute)
{
	const uint8_t *at = die->segments[attribute->segment] + attribute->offset;
	uint64_t word;

	if (unlikely(attribute->form.layout != LAYOUT_NUMBER || at >= die->unit->words_end))
		return die_decode_number(die, attribute);
	/* One load and a mask, with no branch on the size. */
	memcpy(&word, at, sizeof(word));
	return (word & attribute->mask) | attribute->implied;
}

/* The readers give 0, NULL or nothing for an attribute that is absent. */

static inline uint64_t die_number(const struct die *die, enum attribute_name name)
{
	return attribute_number(die, die_attribute(die, name));
}

/* A reference by type signature, which kernels do not use, counts as absent. */
static inline die_ref die_reference(const struct die *die, enum attribute_name name)
{
	const struct attribute *attribute = die_attribute(die, name);
	uint64_t number = attribute_number(die, attribute) & (IN_DWZ_FILE - 1);

	if (likely(attribute->form.class == FORM_UNIT_REFERENCE))
		return die->unit->start + number;
	if (attribute->form.class == FORM_FILE_REFERENCE)
		return number | (die->unit->start & IN_DWZ_FILE);
	return attribute->form.class == FORM_DWZ_REFERENCE ? number | IN_DWZ_FILE : 0;
}

/* The DIE from which this one takes the attributes that it lacks. */
static inline die_ref die_origin(const struct die *die)
{
	return die_reference(die, AT_ABSTRACT_ORIGIN) ?: die_reference(die, AT_SPECIFICATION);
}

static inline const char *die_string(const struct die *die, enum attribute_name name)
{
	const struct attribute *attribute = die_attribute(die, name);
	const struct bytes *strings = &die->unit->file->str;

	if (attribute->form.class == FORM_ABSENT)
		return NULL;
	if (attribute->form.class == FORM_STRING)
		return (const char *)die->segments[attribute->segment] + attribute->offset;

	uint64_t number = attribute_number(die, attribute);
	if (likely(attribute->form.class == FORM_STRING_OFFSET && number < strings->size))
		return (const char *)strings->data + number;
	return unit_string(die->unit, attribute->form.class, number);
}

static inline uint64_t die_address(const struct die *die, enum attribute_name name)
{
	uint64_t number = die_number(die, name);

	return die_class(die, name) == FORM_ADDRESS_INDEX ? unit_address(die->unit, number)
	                                                  : number;
}

struct bytes die_block(const struct die *die, enum attribute_name name);
