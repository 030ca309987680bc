#include "cache/nibbles.h"

#include "base/text.h"

/* Stored, and spelled out again in schema/views.sql. A last COMMA only fills its byte. */
enum nibble {
	COMMA = 10,
	RANGES_FROM_ZERO,
	NEXT_INSTANCE,
	RANGES,
	MINUS,
	ZERO_FIELD,
	NO_NIBBLE
};

enum {
	LONGEST_TEXT = 4
};

static const struct {
	char text[LONGEST_TEXT + 1];
	uint8_t length;
} spellings[NO_NIBBLE] = {
	{ "0", 1 },
	{ "1", 1 },
	{ "2", 1 },
	{ "3", 1 },
	{ "4", 1 },
	{ "5", 1 },
	{ "6", 1 },
	{ "7", 1 },
	{ "8", 1 },
	{ "9", 1 },
	[COMMA] = { ",", 1 },
	[RANGES_FROM_ZERO] = { ",[0,", 4 },
	[NEXT_INSTANCE] = { "]],[", 4 },
	[RANGES] = { ",[", 2 },
	[MINUS] = { "-", 1 },
	[ZERO_FIELD] = { ",0,", 3 },
};

/* Every body has these, so they are left out. */
#define OPENING "[["
#define CLOSING "]]]"

/* A comma that is followed by a bracket is left for the nibble that has both. */
static bool is_lone_zero(const char *text)
{
	return text[0] == '0' && text[1] == ',' && text[2] != '[';
}

static enum nibble punctuation_at(const char *text)
{
	if (text[0] == ',' && text[1] == '[')
		return is_lone_zero(text + 2) ? RANGES_FROM_ZERO : RANGES;
	if (text[0] == ',')
		return is_lone_zero(text + 1) ? ZERO_FIELD : COMMA;
	if (text[0] == ']' && text[1] == ']' && text[2] == ',' && text[3] == '[')
		return NEXT_INSTANCE;
	return text[0] == '-' ? MINUS : NO_NIBBLE;
}

/* Moves past what the nibble spells. At anything that none spells, it stays. */
static inline unsigned take_nibble(const char **text)
{
	unsigned nibble = (unsigned)(**text - '0');

	if (nibble < 10) {
		++*text;
		return nibble;
	}
	nibble = punctuation_at(*text);
	if (nibble != NO_NIBBLE)
		*text += spellings[nibble].length;
	return nibble;
}

bool nibbles_from_json(const char *json, struct buffer *out)
{
	if (!starts_with(json, OPENING))
		return false;

	const char *next = json + strlen(OPENING);
	uint8_t *byte = buffer_reserve(out, strlen(json) / 2);
	for (unsigned high; (high = take_nibble(&next)) != NO_NIBBLE;) {
		unsigned low = take_nibble(&next);
		*byte++ = (uint8_t)(high << 4 | (low == NO_NIBBLE ? COMMA : low));
	}
	out->size = (size_t)(byte - out->data);
	return text_equal(next, CLOSING);
}

static inline uint8_t *spell(uint8_t *out, unsigned nibble)
{
	memcpy(out, spellings[nibble].text, LONGEST_TEXT);
	return out + spellings[nibble].length;
}

const char *nibbles_to_json(struct bytes nibbles, struct buffer *out)
{
	out->size = 0;
	buffer_append_text(out, OPENING);

	uint8_t *next = buffer_reserve(out, nibbles.size * 2 * LONGEST_TEXT);
	for (size_t i = 0; i < nibbles.size; i++)
		next = spell(spell(next, nibbles.data[i] >> 4), nibbles.data[i] & 0xf);
	if (nibbles.size && (nibbles.data[nibbles.size - 1] & 0xf) == COMMA)
		next--;
	out->size = (size_t)(next - out->data);
	buffer_append_text(out, CLOSING);
	return buffer_text(out);
}
