/* How an architecture's ELF relocation types patch data: a module's DWARF, and its tables. */
#pragma once

#include "base/buffer.h"

/* One relocation that is being applied. The letters are those of the psABI documents. */
struct relocation_site {
	uint8_t *field; /* what earlier relocations left there can be read */
	size_t size;    /* from the type's row */
	size_t room;    /* the bytes from `field` to the section's end; at least `size` */
	bool big_endian;
	uint64_t value;   /* S + A */
	uint64_t address; /* P */
};

/*
 * Types that patch a part of a word are not listed. Consecutive relocations of one field are
 * applied in order and on one thread, so a pair such as ADD and SUB is two independent rows.
 */
struct arch_relocation {
	uint32_t type;
	uint8_t size; /* of the field, or its minimum if that varies; 0 if the type does nothing */
	/* NULL stores S + A, which is nearly all that DWARF needs. False for an invalid field. */
	bool (*apply)(const struct relocation_site *site);
};

/* S + A - P */
static inline bool relocate_pc_relative(const struct relocation_site *site)
{
	put_fixed(site->field, site->value - site->address, site->size, site->big_endian);
	return true;
}
