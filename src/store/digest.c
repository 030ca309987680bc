#include "store/digest.h"

#include "base/hash.h"
#include "base/str.h"
#include "store/columns.h"

static uint64_t mix(uint64_t a, uint64_t b, uint64_t c)
{
	return a * 0x9e3779b97f4a7c15 + b * 0xc2b2ae3d27d4eb4f + c;
}

static uint64_t string_digest(const char *text, uint64_t seed)
{
	return hash_bytes(text, strlen(text), seed);
}

static uint64_t bytes_digest(struct bytes bytes, uint64_t seed)
{
	return hash_bytes(bytes.data, bytes.size, seed);
}

bool repeats_previous_symbol(const symbol_vec *symbols, size_t index)
{
	const struct symbol *symbol = &symbols->items[index];

	return index > 0 && symbol[-1].place == symbol->place &&
	       streq(symbol[-1].name, symbol->name);
}

static uint64_t symbols_digest(const struct image_facts *facts)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < facts->sections.count; i++) {
		const struct section *section = &facts->sections.items[i];
		sum += string_digest(section->name, mix(section->address, section->size,
		                                        i << 8 | section_flags(section)));
	}
	for (size_t i = 0; i < facts->symbols.count; i++) {
		const struct symbol *symbol = &facts->symbols.items[i];
		if (!repeats_previous_symbol(&facts->symbols, i))
			sum += string_digest(symbol->name, mix(symbol->place, symbol->size,
			                                       symbol_flags(symbol, 0)));
	}
	return sum;
}

static uint64_t dwarf_digest(const struct image_facts *facts)
{
	uint64_t sum = 0;

	vec_for_each(row, &facts->functions) {
		uint64_t numbers = mix(row->id, row->function.file, row->function.line);
		sum += bytes_digest(row->bodies, string_digest(row->function.name, numbers));
	}
	for (size_t id = 0; id < facts->bodies.count; id++) {
		const struct body_row *row = &facts->bodies.items[id];
		sum += bytes_digest(row->instances, mix(id, row->unit, row->entry));
	}
	vec_for_each(row, &facts->files)
		sum += bytes_digest(row->line_chunks, string_digest(row->path, row->id));
	return sum;
}

uint64_t chunk_digest(const struct chunk *chunk)
{
	return bytes_digest(chunk->packed, mix(chunk->kind, chunk->key, chunk->base_count));
}

uint64_t part_digest(const struct image_facts *facts, enum part part)
{
	uint64_t sum = 0;

	vec_for_each(chunk, &facts->chunks)
		if (chunk_part(chunk->kind) == part)
			sum += chunk_digest(chunk);
	if (part == PART_SYMBOLS)
		sum += symbols_digest(facts);
	if (part == PART_DWARF)
		sum += dwarf_digest(facts);
	return sum;
}

uint64_t identity_digest_with(const struct identity *identity, struct bytes parts)
{
	const char *strings[] = { identity->build_id, identity->name, identity->release,
		                  identity->arch, identity->banner };
	uint64_t digest = bytes_digest(parts, identity->kind);

	for (size_t i = 0; i < ARRAY_SIZE(strings); i++)
		digest = string_digest(strings[i] ? strings[i] : "", digest);
	return digest;
}

uint64_t identity_digest(const struct identity *identity)
{
	uint8_t parts[MAX_PARTS][2];

	for (unsigned part = 0; part < MAX_PARTS; part++) {
		parts[part][0] = identity->ranks[part];
		parts[part][1] = identity->ranks[part] ? identity->versions[part] : 0;
	}
	return identity_digest_with(identity, (struct bytes){ (uint8_t *)parts, sizeof(parts) });
}
