#include "output/decode_value.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/errno_names.h"
#include "base/str.h"
#include "output/json.h"

/* The length of the UTF-8 character at the start, unless it is a control character; else 0. */
static size_t printable_length(const uint8_t *text, size_t left)
{
	static const uint32_t least[] = { [2] = 0xa0, [3] = 0x800, [4] = 0x10000 };
	size_t length = *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : 2;
	uint32_t code = *text & (0xffU >> (length + 1));

	if (*text < 0xc2 || *text > 0xf4 || left < length)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}

	bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
	/* These end the line, or turn the rest of it round. */
	bool is_layout = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
	return code < least[length] || code > 0x10ffff || is_surrogate || is_layout ? 0 : length;
}

/* How many bytes at the start need no escape in any format. */
static size_t plain_length(struct bytes text)
{
	size_t length = 0;

	while (length < text.size && text.data[length] >= ' ' && text.data[length] <= '~' &&
	       text.data[length] != '"' && text.data[length] != '\\')
		length++;
	return length;
}

static void append_escaped(struct buffer *out, struct bytes text, bool is_quoted)
{
	while (text.size) {
		size_t length = plain_length(text) ?: printable_length(text.data, text.size);

		if (length)
			buffer_append(out, text.data, length);
		else if (*text.data == '"' || *text.data == '\\')
			buffer_printf(out, "%s%c", is_quoted ? "\\" : "", *text.data);
		else
			buffer_printf(out, "\\x%02x", *text.data);
		text = bytes_after(text, length ?: 1);
	}
}

void append_safe_text(struct buffer *out, struct bytes text)
{
	append_escaped(out, text, false);
}

void append_quoted(struct buffer *out, struct bytes text, bool json)
{
	if (json && plain_length(text) != text.size) {
		json_append_inline(out, json_safe_bytes(text));
		return;
	}
	buffer_put_u8(out, '"');
	append_escaped(out, text, true);
	buffer_put_u8(out, '"');
}

void append_unsigned(struct buffer *out, uint64_t number)
{
	if (number <= INT64_MAX)
		buffer_put_decimal(out, (int64_t)number);
	else
		buffer_printf(out, "%" PRIu64, number);
}

/* What is a bare word on a terminal, and a string in JSON. */
static void append_word(struct buffer *out, struct bytes word, bool json)
{
	if (json)
		append_quoted(out, word, true);
	else
		append_safe_text(out, word);
}

static void append_ipv4(struct buffer *out, uint64_t address, bool json)
{
	buffer_append(out, "\"", json);
	for (int shift = 24; shift >= 0; shift -= 8) {
		buffer_put_decimal(out, (uint8_t)(address >> shift));
		buffer_append(out, ".", shift != 0);
	}
	buffer_append(out, "\"", json);
}

static bool append_errno(struct buffer *out, uint64_t number, bool json)
{
	const char *name = errno_name(number);

	if (!number || number > MAX_ERRNO)
		return false;
	if (!name) {
		buffer_put_decimal(out, -(int64_t)number);
		return true;
	}
	buffer_append_string(out, json ? "\"-" : "-");
	buffer_append_string(out, name);
	buffer_append(out, "\"", json);
	return true;
}

static const char *function_at(const function_address_vec *functions, uint64_t address)
{
	size_t after = vec_upper_bound(functions, start, address);

	return after && functions->items[after - 1].start == address
	               ? functions->items[after - 1].name
	               : NULL;
}

/* False if the number is best shown as the kernel printed it. */
static bool append_displayed(struct buffer *out, const struct field_display *field, uint64_t number,
                             bool json)
{
	const char *name = NULL;

	switch (field->display) {
	case DISPLAY_BIG_ENDIAN:
		append_unsigned(out, swap_network_order(field->arch, number, field->size));
		return true;
	case DISPLAY_IPV4:
		append_ipv4(out, swap_network_order(field->arch, number, field->size), json);
		return true;
	case DISPLAY_ERRNO:
		return append_errno(out, low_bytes(-number, field->size), json);
	case DISPLAY_ENUM:
		name = map_get(field->constants, low_bytes(number, field->size)).pointer;
		break;
	case DISPLAY_FUNCTION:
		if (*field->text_address)
			name = function_at(field->functions, number - *field->text_address);
		break;
	default:
		break;
	}
	if (name)
		append_word(out, bytes_of_string(name), json);
	return name;
}

/* A pointer to a function that the kernel printed as NAME+0x0/0xSIZE is NAME. */
static struct bytes function_name(struct bytes symbol)
{
	const uint8_t *offset = memmem(symbol.data, symbol.size, "+0x0/", strlen("+0x0/"));

	return offset ? (struct bytes){ symbol.data, (size_t)(offset - symbol.data) } : symbol;
}

/* A number or a symbol. Hexadecimal is a string in JSON, whose numbers cannot hold an address. */
static void append_element(struct buffer *out, const struct field_display *field, struct bytes text,
                           bool json)
{
	uint64_t number;

	if (!parse_trace_number(text, &number))
		append_word(out, field->display == DISPLAY_FUNCTION ? function_name(text) : text,
		            json);
	else if (!append_displayed(out, field, number, json))
		append_word(out, text, json && text.size > 1 && text.data[1] == 'x');
}

/* Takes the first element off what is between an array's braces. */
static struct bytes take_element(struct bytes *list)
{
	const uint8_t *comma = memchr(list->data, ',', list->size);
	struct bytes element = { list->data, comma ? (size_t)(comma - list->data) : list->size };

	*list = bytes_after(*list, element.size + (comma != NULL));
	return element;
}

static bool append_ipv6(struct buffer *out, const struct arch *arch, struct bytes list, bool json)
{
	uint8_t address[sizeof(struct in6_addr)];
	char text[INET6_ADDRSTRLEN];
	uint64_t half;

	for (size_t i = 0; i < sizeof(address); i += sizeof(half)) {
		if (!parse_trace_number(take_element(&list), &half))
			return false;
		put_fixed(address + i, half, sizeof(half), arch->big_endian);
	}
	append_word(out, bytes_of_string(inet_ntop(AF_INET6, address, text, sizeof(text))), json);
	return true;
}

static struct bytes without_ends(struct bytes text)
{
	return text.size < 2 ? text : (struct bytes){ text.data + 1, text.size - 2 };
}

static void append_string(struct buffer *out, struct bytes text, bool json)
{
	if (bytes_equal_string(text, "(fault)"))
		buffer_append_string(out, json ? "null" : "(fault)");
	else
		append_quoted(out, without_ends(text), json);
}

/* A string ends at the first quote before what can start another. One that holds "," is two. */
static struct bytes take_text(struct bytes *list)
{
	size_t size = *list->data == '\'' ? 3 : *list->data == '(' ? strlen("(fault)") : 2;

	for (; *list->data == '"' && size < list->size; size++) {
		struct bytes rest = bytes_after(*list, size - 1);

		if (bytes_start_with(rest, "\",\"") || bytes_start_with(rest, "\",(fault)"))
			break;
	}

	struct bytes element = { list->data, MIN(size, list->size) };
	*list = bytes_after(*list, MIN(size + 1, list->size));
	return element;
}

static void append_array(struct buffer *out, const struct field_display *field, struct bytes list,
                         bool json)
{
	buffer_put_u8(out, json ? '[' : '{');
	while (list.size) {
		if (field->syntax == VALUE_TEXTS)
			append_string(out, take_text(&list), json);
		else
			append_element(out, field, take_element(&list), json);
		buffer_append(out, ",", list.size != 0);
	}
	buffer_put_u8(out, json ? ']' : '}');
}

/* As a kprobe would have printed it. A synthetic event does not sign-extend a short number. */
static void append_bare_value(struct buffer *out, const struct field_display *field,
                              struct bytes value, bool json)
{
	char text[sizeof("-9223372036854775808")];
	unsigned unused_bits = 64 - 8U * field->type.size;
	uint64_t number;

	if (field_type_is_string(field->type) || !parse_trace_number(value, &number)) {
		if (bytes_equal_string(value, "(fault)"))
			append_string(out, value, json);
		else
			append_quoted(out, value, json);
		return;
	}
	number = low_bytes(number, field->type.size);
	if (streq(field->type.name, "char")) {
		append_quoted(out, (struct bytes){ &(uint8_t){ (uint8_t)number }, 1 }, json);
		return;
	}
	if (field_type_is_signed(field->type))
		snprintf(text, sizeof(text), "%" PRId64,
		         (int64_t)(number << unused_bits) >> unused_bits);
	else
		snprintf(text, sizeof(text), *field->type.name == 'u' ? "%" PRIu64 : "0x%" PRIx64,
		         number);
	append_element(out, field, bytes_of_string(text), json);
}

/* Where the kernel chose the type, only the value tells. */
static bool is_quoted(const struct field_display *field, struct bytes value)
{
	if (field->syntax == VALUE_ANY)
		return bytes_start_with(value, "\"") && value.data[value.size - 1] == '"';
	return field->syntax == VALUE_STRING || field->syntax == VALUE_CHARACTER;
}

void append_field_value(struct buffer *out, const struct field_display *field, struct bytes value,
                        bool json)
{
	uint64_t number;

	if (field->is_bare) {
		append_bare_value(out, field, value, json);
		return;
	}
	if (field->display == DISPLAY_IPV6 &&
	    append_ipv6(out, field->arch, without_ends(value), json))
		return;
	if (field->is_array)
		append_array(out, field, without_ends(value), json);
	else if (is_quoted(field, value))
		append_string(out, value, json);
	else if (field->syntax != VALUE_ANY || parse_trace_number(value, &number))
		append_element(out, field, value, json);
	else
		append_quoted(out, value, json);
}
