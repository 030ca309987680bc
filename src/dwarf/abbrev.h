/*
 * Abbreviation tables, precomputed for speed. A DIE is divided into segments, each of which ends in
 * an attribute of variable length. Skipping a DIE takes one step per segment. Every attribute is at
 * a fixed offset in its segment, and is decoded only when it is read.
 */
#pragma once

#include "base/reader.h"
#include "base/vec.h"

/* How clang and gcc describe a btf_type_tag attribute. Older versions of dwarf.h lack these. */
enum {
	TAG_LLVM_ANNOTATION = 0x6000,
	TAG_GNU_ANNOTATION = 0x6001,
	ATTRIBUTE_GNU_ANNOTATION = 0x2139
};

/* The attributes that the index reads. */
enum attribute_name {
	AT_IGNORED,
	AT_ABSTRACT_ORIGIN,
	AT_ADDR_BASE,
	AT_ANNOTATION,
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
	AT_LANGUAGE,
	AT_LINKAGE_NAME,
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

/* The class of a form: what an attribute's value means. */
enum form_class {
	FORM_ABSENT,
	FORM_CONSTANT,
	FORM_BLOCK,
	FORM_ADDRESS,
	FORM_ADDRESS_INDEX,
	FORM_SECTION_OFFSET,
	FORM_LIST_INDEX,
	FORM_UNIT_REFERENCE,
	FORM_FILE_REFERENCE,
	FORM_DWZ_REFERENCE,
	FORM_SIGNATURE,
	FORM_STRING,
	FORM_STRING_OFFSET,
	FORM_LINE_STRING_OFFSET,
	FORM_DWZ_STRING_OFFSET,
	FORM_STRING_INDEX,
};

/* How a form is encoded. */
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
	uint64_t implied; /* DW_FORM_implicit_const or flag_present; else 0 */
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
	uint8_t segment_count; /* not counting the fixed-size tail */
	uint16_t tail_size;
	uint8_t attribute_of[AT_NAME_COUNT]; /* an index into `attributes`; 0 if absent */
	const struct attribute *attributes;
	const struct segment *segments;
};

/* Indexed by abbreviation code. */
typedef VEC(struct abbrev) abbrev_table;

/* FORM_ABSENT if the form is unknown. */
struct form form_of(uint64_t code, struct unit_format format);

/* Reads a value: its number, or else its bytes. */
uint64_t read_form(struct reader *in, struct form form, struct bytes *bytes);

/* Gives NULL, or what is wrong with the table. */
const char *read_abbrev_table(struct reader *in, struct unit_format format, struct arena *arena,
                              abbrev_table *table);
