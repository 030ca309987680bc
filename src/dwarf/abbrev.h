/*
 * Abbreviation tables, compiled for speed. A DIE is cut into segments at its attributes of
 * variable length. Stepping over it costs one step for each of those, and any attribute is then
 * at a known offset in its segment, to be decoded only if someone asks.
 */
#pragma once

#include "base/reader.h"
#include "base/vec.h"

/* The attributes that the index reads. */
enum attribute_name {
	AT_IGNORED,
	AT_ABSTRACT_ORIGIN,
	AT_ADDR_BASE,
	AT_BIT_OFFSET,
	AT_BIT_SIZE,
	AT_BYTE_SIZE,
	AT_CALL_COLUMN,
	AT_CALL_FILE,
	AT_CALL_LINE,
	AT_CALLING_CONVENTION,
	AT_COMP_DIR,
	AT_CONST_VALUE,
	AT_COUNT,
	AT_DATA_BIT_OFFSET,
	AT_DATA_MEMBER_LOCATION,
	AT_DECL_COLUMN,
	AT_DECL_FILE,
	AT_DECL_LINE,
	AT_DECLARATION,
	AT_DWO_NAME,
	AT_ENCODING,
	AT_ENTRY_PC,
	AT_ENTRY_VIEW,
	AT_EXTERNAL,
	AT_INLINE,
	AT_FRAME_BASE,
	AT_HIGH_PC,
	AT_IMPORT,
	AT_LOCATION,
	AT_LOCLISTS_BASE,
	AT_LOCVIEWS,
	AT_LOW_PC,
	AT_NAME,
	AT_PRODUCER,
	AT_RANGES,
	AT_RNGLISTS_BASE,
	AT_SIBLING,
	AT_SPECIFICATION,
	AT_STMT_LIST,
	AT_STR_OFFSETS_BASE,
	AT_TYPE,
	AT_UPPER_BOUND,
	AT_NAME_COUNT
};

/* What an attribute's number means. */
enum form_class {
	CLASS_ABSENT,
	CLASS_CONSTANT,
	CLASS_BLOCK,
	CLASS_ADDRESS,
	CLASS_ADDRESS_INDEX,
	CLASS_SECTION_OFFSET,
	CLASS_LIST_INDEX,
	CLASS_UNIT_REFERENCE,
	CLASS_FILE_REFERENCE,
	CLASS_ALTERNATE_REFERENCE,
	CLASS_SIGNATURE,
	CLASS_STRING,
	CLASS_STRING_OFFSET,
	CLASS_LINE_STRING_OFFSET,
	CLASS_ALTERNATE_STRING_OFFSET,
	CLASS_STRING_INDEX,
};

/* How its bytes are laid out. */
enum form_layout {
	LAYOUT_NUMBER, /* of `size` bytes, which may be none */
	LAYOUT_BYTES,  /* `size` of them */
	LAYOUT_ULEB,
	LAYOUT_SLEB,
	LAYOUT_STRING,
	LAYOUT_BLOCK, /* after a length of `size` bytes, or a ULEB128 if that is 0 */
};

struct form {
	uint8_t class;
	uint8_t layout;
	uint8_t size;
};

/* The sizes that a unit's header sets. */
struct unit_format {
	uint8_t version;
	uint8_t address_size;
	uint8_t offset_size;
};

struct attribute {
	struct form form;
	uint8_t segment;
	uint16_t offset;  /* in the segment */
	uint64_t mask;    /* of a LAYOUT_NUMBER's bytes in a word */
	uint64_t implied; /* by the abbreviation itself; else 0 */
};

/* Fixed bytes, and then the attribute that ends a segment. */
struct segment {
	uint16_t fixed_size;
	struct form form;
};

enum {
	MAX_SEGMENTS = 24,
	MAX_ATTRIBUTES = 200
};

struct abbrev {
	uint16_t tag; /* 0: no such code */
	bool has_children;
	uint8_t segment_count; /* but for the last, which is all fixed */
	uint16_t tail_size;
	uint8_t attribute_of[AT_NAME_COUNT]; /* an index into `attributes`, whose first is absent */
	const struct attribute *attributes;
	const struct segment *segments;
};

/* By code. */
typedef VEC(struct abbrev) abbrev_table;

/* CLASS_ABSENT if the form is unknown. */
struct form form_of(uint64_t code, struct unit_format format);

/* Reads a value: its number, or else its bytes. */
uint64_t read_form(struct reader *in, struct form form, struct bytes *bytes);

/* Gives NULL, or what is wrong with the table. */
const char *read_abbrev_table(struct reader *in, struct unit_format format, struct arena *arena,
                              abbrev_table *table);
